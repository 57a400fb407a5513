package dev.ebb.web;

import dev.ebb.dispatch.ServerState;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Reads the server's state from another thread, between two turns of the data thread. */
public final class Visitor {
  private static final long PATIENCE_SECONDS = 2;

  private final ServerState server;
  private final Executor dataThread;

  public Visitor(ServerState server, Executor dataThread) {
    this.server = server;
    this.dataThread = dataThread;
  }

  /** Gives up if the data thread is held up, as by a script. */
  <T> T read(Function<ServerState, T> reading) throws TimeoutException {
    CompletableFuture<T> result =
        CompletableFuture.supplyAsync(
            () -> server.store.keyspace().withoutReclaiming(() -> reading.apply(server)),
            dataThread);
    try {
      return result.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TimeoutException();
    }
  }
}
