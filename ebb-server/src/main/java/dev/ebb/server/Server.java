package dev.ebb.server;

import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.net.Transport;
import java.io.IOException;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running server, as other threads see it. Not a supported API. */
public final class Server implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Server.class);

  private final DataLoop loop;
  private final CompletableFuture<Boolean> stoppedCleanly;

  private Server(DataLoop loop, CompletableFuture<Boolean> stoppedCleanly) {
    this.loop = loop;
    this.stoppedCleanly = stoppedCleanly;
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
    var listening = new CompletableFuture<DataLoop>();
    var stoppedCleanly = new CompletableFuture<Boolean>();
    Runnable life =
        () -> {
          try (DataLoop loop = new DataLoop(config, clock, transport)) {
            loop.start();
            listening.complete(loop);
            loop.run();
          } catch (IOException | RuntimeException | Error failure) {
            if (!listening.completeExceptionally(failure)) {
              report(failure);
            }
            stoppedCleanly.complete(false);
          }
          stoppedCleanly.complete(true);
        };
    new Thread(life, "ebb-data").start();
    try {
      return new Server(listening.join(), stoppedCleanly);
    } catch (CompletionException e) {
      if (e.getCause() instanceof IOException cannotStart) {
        throw cannotStart;
      }
      throw e;
    }
  }

  private static void report(Throwable failure) {
    if (failure instanceof IOException) {
      LOG.error("The server stops: {}", failure.getMessage());
    } else {
      LOG.error("The server has failed", failure);
    }
  }

  public int port() {
    return loop.port();
  }

  /** Waits for {@link #close}, SHUTDOWN or a failure, and returns false for the last. */
  public boolean awaitStop() {
    return stoppedCleanly.join();
  }

  /** Like {@link #close}, but the server stays up for as long as its data cannot be saved. */
  public void closeWhenSaved() {
    stop(DataLoop.Stop.WHEN_SAVED);
  }

  /** Saves, stops, and returns when the sockets are closed and the memory is freed. */
  @Override
  public void close() {
    stop(DataLoop.Stop.IN_ANY_CASE);
  }

  private void stop(DataLoop.Stop stop) {
    if (!stoppedCleanly.isDone()) {
      loop.requestStop(stop);
    }
    awaitStop();
  }
}
