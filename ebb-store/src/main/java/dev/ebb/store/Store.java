package dev.ebb.store;

import dev.ebb.store.eviction.Evictor;
import dev.ebb.store.expiry.Expirer;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.keyspace.RemovalListener;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import java.util.random.RandomGenerator;

/**
 * The data, and the work that keeps it on time and within its memory. One thread owns a store: it
 * runs commands against the {@link #keyspace}, and calls {@link #runSlice} in between.
 */
public final class Store {
  private static final long PAGE_REVIEW_NANOS = 1_000_000_000;

  private final PagePool pool;
  private final Time time;
  private final Keyspace keyspace;
  private final Expirer expirer;
  private final Evictor evictor;
  private final MemoryLimit limit;
  private long nanosSincePageReview;

  public Store(PagePool pool, Time time, RandomGenerator random, RemovalListener listener) {
    this.pool = pool;
    this.time = time;
    this.keyspace = new Keyspace(pool, time, random, listener);
    this.expirer = new Expirer(keyspace, time);
    this.evictor = new Evictor(pool, time, keyspace, random);
    this.limit = new MemoryLimit(pool, time, keyspace, expirer, evictor);
  }

  public PagePool pool() {
    return pool;
  }

  public Keyspace keyspace() {
    return keyspace;
  }

  public Expirer expirer() {
    return expirer;
  }

  public Evictor evictor() {
    return evictor;
  }

  public MemoryLimit limit() {
    return limit;
  }

  /** What {@code maxmemory} is compared with. */
  public long usedBytes() {
    return keyspace.memoryUse().totalBytes();
  }

  /** Does background work for about {@code budgetNanos}. Returns whether any may be left. */
  public boolean runSlice(long budgetNanos) {
    if (!step()) {
      return false;
    }
    long stopNanos = time.nanos() + budgetNanos;
    while (step()) {
      if (time.nanos() - stopNanos >= 0) {
        return true;
      }
    }
    return false;
  }

  /** The jobs that free memory take turns. Compaction waits, lest it move what is about to go. */
  private boolean step() {
    boolean freed = expirer.step();
    freed |= limit.step();
    freed |= evictor.trimSome();
    freed |= keyspace.garbage().freeSome();
    return freed || pool.compactSome() || pool.shrinkSome();
  }

  /** The store's share of housekeeping, which runs once every {@code periodNanos}. */
  public void keepHouse(long periodNanos) {
    expirer.sample(periodNanos);
    nanosSincePageReview += periodNanos;
    if (nanosSincePageReview >= PAGE_REVIEW_NANOS) {
      nanosSincePageReview = 0;
      pool.reviewFreePages();
    }
  }
}
