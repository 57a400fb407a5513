package dev.ebb.bench.load;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.session.Clock;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.HdrHistogram.Histogram;

/** Sends a batch of writes every millisecond from a thread of its own, paced as reads are. */
public final class SteadyWrites implements AutoCloseable {
  private final PacedReads batches;
  private final CompletableFuture<Void> running;
  private volatile boolean stopped;

  /** Starts at once. Nothing else may use the connection until {@link #stop}. */
  public SteadyWrites(
      Clock clock, Connection connection, int perMilli, Function<RandomGenerator, byte[]> writes) {
    var random = new SplittableRandom();
    batches =
        new PacedReads(
            clock,
            clock.micros(),
            due ->
                connection.pipeline(
                    due * perMilli, i -> writes.apply(random), reply -> reply.orThrow("a write")));
    running =
        CompletableFuture.runAsync(
            () -> {
              do {
                batches.runUntil(clock.micros() + 1_000);
              } while (!stopped);
            },
            task -> new Thread(task, "steady-writes").start());
  }

  /** Returns how long each batch waited, from when it was due, in microseconds. */
  public Histogram stop() {
    stopped = true;
    try {
      running.join();
    } catch (CompletionException e) {
      throw new BenchException(String.valueOf(e.getCause() == null ? e : e.getCause().getMessage()), e);
    }
    return batches.waitMicros();
  }

  @Override
  public void close() {
    stop();
  }
}
