package dev.ebb.spring;

import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;

/** A {@link Destination} for Spring Boot 4. */
record Boot4Details(Destination destination) implements DataRedisConnectionDetails {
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
