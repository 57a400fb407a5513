package dev.ebb.spring;

import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Directives;
import dev.ebb.config.SecurityDirectives;
import dev.ebb.lifecycle.Server;
import dev.ebb.text.ByteStrings;
import java.net.URI;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.Environment;

/** What a client needs to use an embedded server. */
record Destination(
    List<URI> nodes,
    boolean isCluster,
    int database,
    @Nullable String username,
    @Nullable String password) {

  /** The application's login is for another server, unless this one has been given users. */
  static Destination of(Server server, Environment environment) {
    boolean hasUsers =
        !server.setting(SecurityDirectives.USER).isEmpty()
            || !server.setting(SecurityDirectives.ACLFILE).isEmpty();
    String username = hasUsers ? environment.getProperty("spring.data.redis.username") : null;
    String required = ByteStrings.toText(server.setting(Directives.REQUIREPASS));
    String applications = hasUsers ? environment.getProperty("spring.data.redis.password") : null;
    return new Destination(
        server.uris(),
        server.setting(ClusterDirectives.SHARDS) > 0,
        environment.getProperty("spring.data.redis.database", Integer.class, 0),
        username,
        username == null && !required.isEmpty() ? required : applications);
  }

  <N> List<N> nodes(BiFunction<String, Integer, N> ofHostAndPort) {
    return nodes.stream().map(uri -> ofHostAndPort.apply(uri.getHost(), uri.getPort())).toList();
  }

  URI first() {
    return nodes.get(0);
  }
}
