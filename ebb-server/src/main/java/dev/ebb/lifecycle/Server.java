package dev.ebb.lifecycle;

import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.config.Directive;
import dev.ebb.config.Directives;
import dev.ebb.config.EmbeddedConfig;
import dev.ebb.config.ShardConfigs;
import dev.ebb.lifecycle.DataLoop.ServerEnvironment;
import dev.ebb.net.Transport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running server, or under {@code shards} several that stop together, as other threads see it.
 * Not a supported API.
 */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final List<DataThread> threads;

  @SuppressWarnings("FutureReturnValueIgnored") // Asking for a stop cannot fail.
  private Server(List<DataThread> threads) {
    this.threads = threads;
    threads.forEach(
        thread ->
            thread.stoppedCleanly.thenRun(
                () -> threads.forEach(other -> other.requestStop(DataLoop.Stop.WHEN_SAVED))));
  }

  /** Returns once the server listens. Port 0 is any free port. The server then owns the config. */
  public static Server start(Config config) throws IOException {
    // On a Unix socket, only Netty's epoll goes on answering a client that has ended its output.
    boolean needsEpoll =
        !config.get(Directives.UNIXSOCKET).isEmpty() && Transport.EPOLL.isAvailable();
    return start(config, InstantSource.system(), needsEpoll ? Transport.EPOLL : Transport.best());
  }

  public static Server start(Config config, InstantSource clock, Transport transport)
      throws IOException {
    return start(config, new ServerEnvironment(clock, System::nanoTime, transport, false, false));
  }

  /**
   * Returns once the data is loaded. It uses NIO, because a native transport unpacks a library into
   * a temporary file, and loading that draws a warning from Java 24 on.
   */
  public static Server startEmbedded(
      EmbeddedConfig settings, InstantSource clock, LongSupplier stopwatchNanos) {
    try {
      Config config = settings.load();
      List<String> ignored = EmbeddedConfig.processDirectives(config);
      if (!ignored.isEmpty()) {
        LOG.warn("These have no effect in an embedded server: {}", String.join(", ", ignored));
      }
      return start(
          config,
          new ServerEnvironment(clock, stopwatchNanos, Transport.NIO, true, settings.isDaemon()));
    } catch (ConfigException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private static Server start(Config config, ServerEnvironment environment) throws IOException {
    boolean keepsFiles = !environment.embedded() || EmbeddedConfig.asksForFiles(config);
    List<String> gone = keepsFiles ? new ShardFiles(config).prepare() : List.of();
    int count = config.get(ClusterDirectives.SHARDS);
    Shards shards = count == 0 ? null : new Shards(config);
    List<DataThread> threads =
        shards == null
            ? List.of(new DataThread(config, environment, null))
            : IntStream.range(0, count)
                .mapToObj(
                    i ->
                        new DataThread(
                            ShardConfigs.of(config, i), environment, new Shards.Member(shards, i)))
                .toList();
    try {
      List<DataLoop> loops = threads.stream().map(DataThread::loop).toList();
      DataThread.Step step = shards == null ? loop -> {} : shards.introduce(loops, gone);
      threads.forEach(thread -> thread.serveAfter(step));
      return new Server(threads);
    } catch (CompletionException e) {
      threads.forEach(DataThread::abandon);
      if (e.getCause() instanceof IOException cannotStart) {
        throw cannotStart;
      }
      throw e;
    }
  }

  public int port() {
    return threads.get(0).loop().listeners.port();
  }

  public URI uri() {
    return uris().get(0);
  }

  /** One for each shard. */
  public List<URI> uris() {
    return threads.stream().map(thread -> URI.create(thread.loop().listeners.uri())).toList();
  }

  /** A directive's present value. */
  public <T> T setting(Directive<T> directive) {
    return threads.get(0).call(loop -> loop.state().config.get(directive));
  }

  List<DataThread> threads() {
    return threads;
  }

  /** Waits for {@link #close}, SHUTDOWN or a failure, and returns false for the last. */
  public boolean awaitStop() {
    return threads.stream()
        .map(thread -> thread.stoppedCleanly.join())
        .reduce(true, Boolean::logicalAnd);
  }

  /** Like {@link #close}, but the server stays up for as long as its data cannot be saved. */
  public void closeWhenSaved() {
    stop(DataLoop.Stop.WHEN_SAVED);
  }

  /** Saves, stops, and returns when the sockets are closed and the memory is freed. */
  @Override
  public void close() {
    stop(DataLoop.Stop.IN_ANY_CASE);
    threads.forEach(DataThread::awaitEnd);
  }

  private void stop(DataLoop.Stop stop) {
    threads.forEach(thread -> thread.requestStop(stop));
    awaitStop();
  }
}
