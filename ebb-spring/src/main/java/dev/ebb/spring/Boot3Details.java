package dev.ebb.spring;

import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.data.redis.RedisConnectionDetails;

/** A {@link Destination} for Spring Boot 3. */
record Boot3Details(Destination destination) implements RedisConnectionDetails {
  @Override
  public @Nullable String getUsername() {
    return destination.username();
  }

  @Override
  public @Nullable String getPassword() {
    return destination.password();
  }

  @Override
  public Standalone getStandalone() {
    URI uri = destination.first();
    return Standalone.of(uri.getHost(), uri.getPort(), destination.database());
  }

  @Override
  public @Nullable Cluster getCluster() {
    return destination.isCluster() ? () -> destination.nodes(Node::new) : null;
  }
}
