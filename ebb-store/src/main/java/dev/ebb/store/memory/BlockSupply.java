package dev.ebb.store.memory;

import dev.ebb.store.memory.BlockSource.Lease;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Fetches blocks ahead of need and frees them on another thread, because either takes several times
 * a slice's budget.
 */
final class BlockSupply implements AutoCloseable {
  static final int BLOCKS_AHEAD = 2;

  private final BlockSource source;
  private final Executor helper;
  private final Queue<Lease> ready = new ArrayDeque<>();
  private int ordered;
  private boolean refused;
  private boolean closed;

  BlockSupply(BlockSource source, Executor helper) {
    this.source = source;
    this.helper = helper;
  }

  /**
   * Takes a block, fetching it on this thread if none is ready. Returns null if the system refuses.
   * A refusal can take half a second, so after one this thread asks only as a last resort.
   */
  @Nullable Lease take(boolean isLastResort) {
    Lease lease = poll();
    if (lease == null && (isLastResort || !isRefused())) {
      lease = allocate();
    }
    if (lease != null && !isRefused()) {
      fetchAhead();
    }
    return lease;
  }

  /** Has the other thread fetch a block, unless enough are ready. */
  void fetchAhead() {
    if (order()) {
      helper.execute(() -> deliver(allocate()));
    }
  }

  private @Nullable Lease allocate() {
    try {
      Lease lease = source.allocate(Memory.BLOCK_BYTES);
      setRefused(false);
      return lease;
    } catch (OutOfMemoryError refusal) {
      setRefused(true);
      return null;
    }
  }

  /** Whether the system refused the last block that it was asked for. */
  synchronized boolean isRefused() {
    return refused;
  }

  private synchronized void setRefused(boolean refused) {
    this.refused = refused;
  }

  void giveBack(Lease lease) {
    helper.execute(() -> release(lease));
  }

  /** Blocks go back by the hundred, and on a shared core clients would wait for them all. */
  @SuppressWarnings("ThreadPriorityCheck") // Only latency depends on it.
  private static void release(Lease lease) {
    lease.release().run();
    Thread.yield();
  }

  private synchronized @Nullable Lease poll() {
    return ready.poll();
  }

  private synchronized boolean order() {
    boolean needed = ready.size() + ordered < BLOCKS_AHEAD;
    if (needed) {
      ordered++;
    }
    return needed;
  }

  private synchronized void deliver(@Nullable Lease lease) {
    ordered--;
    if (lease != null) {
      ready.add(lease);
    }
    if (closed) {
      close();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    ready.forEach(lease -> lease.release().run());
    ready.clear();
  }
}
