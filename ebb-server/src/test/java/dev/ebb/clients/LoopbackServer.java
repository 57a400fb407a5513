package dev.ebb.clients;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.lifecycle.Server;
import dev.ebb.net.Transport;
import dev.ebb.testing.ManualClock;
import dev.ebb.testing.Peer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** A server on a free loopback port, whose wall clock moves only when the test moves it. */
final class LoopbackServer implements AutoCloseable {
  private final AtomicLong millis = new AtomicLong(ManualClock.START_MILLIS);
  private final Server server;

  LoopbackServer(String... flags) {
    List<String> arguments =
        new ArrayList<>(List.of("--save", "", "--bind", Peer.HOST, "--port", "0"));
    arguments.addAll(List.of(flags));
    try {
      Config config = Config.fromArguments(arguments);
      server = Server.start(config, () -> Instant.ofEpochMilli(millis.get()), Transport.best());
    } catch (ConfigException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  int port() {
    return server.port();
  }

  void advance(Duration duration) {
    millis.addAndGet(duration.toMillis());
  }

  @Override
  public void close() {
    server.close();
  }
}
