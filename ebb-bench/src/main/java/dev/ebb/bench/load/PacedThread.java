package dev.ebb.bench.load;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.session.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.IntConsumer;
import org.HdrHistogram.Histogram;

/**
 * Runs {@link PacedReads}, or writes, on a thread of their own, so that no other load delays them.
 */
public final class PacedThread implements AutoCloseable {
  private final PacedReads paced;
  private final CompletableFuture<Void> running;
  private volatile boolean stopped;

  /** Starts at once. Nothing else may use the requests' connection until {@link #stop}. */
  public PacedThread(Clock clock, IntConsumer requests) {
    paced = new PacedReads(clock, clock.micros(), requests);
    running =
        CompletableFuture.runAsync(
            () -> {
              do {
                paced.runUntil(clock.micros() + 1_000);
              } while (!stopped);
            },
            task -> new Thread(task, "paced").start());
  }

  /** Returns how long each request waited, from when it was due, in microseconds. */
  public Histogram stop() {
    close();
    return paced.waitMicros();
  }

  @Override
  public void close() {
    stopped = true;
    try {
      running.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof BenchException cause
          ? new BenchException(String.valueOf(cause.getMessage()), e)
          : e;
    }
  }
}
