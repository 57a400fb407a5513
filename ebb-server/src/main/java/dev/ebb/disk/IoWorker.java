package dev.ebb.disk;

import dev.ebb.store.memory.Spool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs jobs off the data thread, one at a time. What a job touches belongs to it from {@link
 * #start} until the worker is idle again, so nothing needs a lock.
 */
public final class IoWorker {
  /** Runs on another thread. */
  @FunctionalInterface
  public interface Job {
    void run() throws IOException;
  }

  /** Runs on the data thread, when that next looks at the worker. */
  @FunctionalInterface
  public interface Callback {
    void run(@Nullable IOException failure);
  }

  private static final int PIECE_BYTES = 256 << 10;

  private record Running(CompletableFuture<Optional<IOException>> outcome, Callback callback) {}

  private final Executor threads;
  private final Runnable wakeUp;
  private byte[] piece = {};
  private @Nullable Running running;

  IoWorker(Executor threads, Runnable wakeUp) {
    this.threads = threads;
    this.wakeUp = wakeUp;
  }

  /** Copies the front of a spool for the next job, since only the data thread may read a spool. */
  public ByteBuffer pieceOf(Spool spool) {
    int count = (int) Math.min(PIECE_BYTES, spool.size());
    if (count > piece.length) {
      piece = new byte[Math.min(PIECE_BYTES, 4 * count)];
    }
    spool.peek(0, piece, 0, count);
    return ByteBuffer.wrap(piece, 0, count);
  }

  /** The worker must be idle. */
  @SuppressWarnings("FutureReturnValueIgnored") // The outcome is read where the callback runs.
  public void start(Job job, Callback callback) {
    running = new Running(CompletableFuture.supplyAsync(() -> attempt(job), threads), callback);
    running.outcome().whenComplete((outcome, fault) -> wakeUp.run());
  }

  private static Optional<IOException> attempt(Job job) {
    try {
      job.run();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      return Optional.of(new IOException(e));
    }
  }

  /** Whether a job has ended whose callback has yet to run. */
  public boolean hasEnded() {
    return running != null && running.outcome().isDone();
  }

  /** Runs the callback of a job that has ended, and tells whether another job may start. */
  public boolean isIdle() {
    if (hasEnded()) {
      await();
    }
    return running == null;
  }

  /** Blocks until the job has ended, and runs its callback. Returns false if there was none. */
  public boolean await() {
    Running ending = running;
    if (ending != null) {
      running = null;
      ending.callback().run(ending.outcome().join().orElse(null));
    }
    return ending != null;
  }
}
