package dev.ebb.stacks;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.lifecycle.Server;
import dev.ebb.net.Transport;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A new server on loopback for each test. It takes a free port, or the one in the property {@code
 * ebb.port}, where MONITOR can watch a library at work.
 */
final class StackServer implements BeforeEachCallback, AfterEachCallback {
  static final String HOST = "127.0.0.1";

  /** Starts at the real time, because libraries derive absolute deadlines from their own clocks. */
  private final AtomicReference<Instant> now = new AtomicReference<>(Instant.now());

  private Server server;
  private RedisClient lettuce;
  private RedisCommands<String, String> commands;

  @Override
  public void beforeEach(ExtensionContext context) throws ConfigException, IOException {
    String port = System.getProperty("ebb.port", "0");
    Config config = Config.fromArguments(List.of("--bind", HOST, "--port", port, "--save", ""));
    server = Server.start(config, now::get, Transport.best());
    lettuce = RedisClient.create(RedisURI.create(HOST, port()));
    commands = lettuce.connect().sync();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    lettuce.close();
    server.close();
  }

  int port() {
    return server.port();
  }

  /** Makes connections to this server, which are closed after the test. */
  RedisClient lettuce() {
    return lettuce;
  }

  /** A connection for looking behind a library's back. */
  RedisCommands<String, String> commands() {
    return commands;
  }

  Instant now() {
    return now.get();
  }

  void advance(Duration duration) {
    now.updateAndGet(instant -> instant.plus(duration));
  }

  /** Moves the clock to the first millisecond in which a key with this TTL is gone. */
  void outlast(Duration ttl) {
    advance(ttl.plusMillis(1));
  }
}
