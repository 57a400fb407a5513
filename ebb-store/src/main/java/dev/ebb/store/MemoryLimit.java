package dev.ebb.store;

import dev.ebb.store.eviction.Evictor;
import dev.ebb.store.expiry.Expirer;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.keyspace.MemoryUse;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import dev.ebb.store.value.Garbage;

/**
 * Decides whether a write may go ahead, under {@code maxmemory} and under the physical ceiling, and
 * makes room for it: first from garbage, then from expired keys, and only then by eviction.
 */
public final class MemoryLimit {
  /** The answer to a write. */
  public enum Verdict {
    GRANTED,
    REFUSED,
    /** Making room takes more than a slice. Serve others, and ask again. */
    NOT_YET
  }

  /** With nothing to evict, one write up to this size may cross the limit, as in Redis. */
  private static final long SMALL_WRITE_BYTES = 64 << 10;

  /** Free slots that pages may hold before writers have to compact, beside 1/20 of the limit. */
  private static final long WASTE_ALLOWANCE_BYTES = 6 << 20;

  private static final long PATIENCE_NANOS = 500_000;
  private static final int STEPS_PER_CLOCK_READING = 8;
  private static final long CLAIM_MILLIS = 100;

  private final PagePool pool;
  private final Time time;
  private final Keyspace keyspace;
  private final MemoryUse use;
  private final Garbage garbage;
  private final Expirer expirer;
  private final Evictor evictor;
  private long maxBytes;
  private long exemptBytes;
  private boolean suspended;

  // Room that a waiting write has claimed, which smaller writes must leave alone.
  private long claimedBytes;
  private long claimEndMillis;

  MemoryLimit(PagePool pool, Time time, Keyspace keyspace, Expirer expirer, Evictor evictor) {
    this.pool = pool;
    this.time = time;
    this.keyspace = keyspace;
    this.use = keyspace.memoryUse();
    this.garbage = keyspace.garbage();
    this.expirer = expirer;
    this.evictor = evictor;
  }

  /** Applies {@code maxmemory}; 0 means no limit but the ceiling. */
  public void setMaxBytes(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** While set, only the ceiling applies. */
  public void suspend(boolean suspended) {
    this.suspended = suspended;
  }

  /** Leaves this much of the used memory out of what {@code maxmemory} is compared with. */
  public void exempt(long bytes) {
    exemptBytes = bytes;
  }

  public long exemptBytes() {
    return exemptBytes;
  }

  /** How high the used memory may go. */
  private long allowedBytes() {
    return Math.min(limitBytes(), Long.MAX_VALUE - exemptBytes) + exemptBytes;
  }

  /** The limit in force: {@code maxmemory}, or less where the ceiling leaves no room for it. */
  public long limitBytes() {
    return maxBytes == 0 || suspended || keyspace.isReplaying()
        ? Long.MAX_VALUE
        : Math.min(maxBytes, dataCeilingBytes() / 8 * 7);
  }

  /** Writes stop short of the pool's ceiling, so that clients can still be answered. */
  private long dataCeilingBytes() {
    return pool.ceilingBytes() - pool.ceilingBytes() / 8;
  }

  /** Whether a write that adds at most this much needs no further thought. */
  public boolean hasRoomFor(long bytes) {
    long used = use.totalBytes();
    return used + bytes + claimedBytes <= allowedBytes() && !isNearCeiling(bytes) && !isLoose(used);
  }

  /**
   * Whether a value that has been built, and so is counted already, may take the place of another.
   * What it takes beyond the limit is evicted afterwards.
   */
  public boolean mayKeep(long builtBytes, long replacedBytes) {
    long excess = Math.min(builtBytes, use.totalBytes() - allowedBytes()) - replacedBytes;
    return couldEverHold(builtBytes) && (excess <= SMALL_WRITE_BYTES || evictor.hasVictims());
  }

  /** Whether this much would fit into an empty cache. */
  public boolean couldEverHold(long bytes) {
    return bytes <= Math.min(limitBytes(), dataCeilingBytes());
  }

  /**
   * Makes room for a write.
   *
   * @param writtenBytes what the keys that it writes will hold afterwards
   * @param replacedBytes what those keys hold now
   */
  public Verdict admit(long writtenBytes, long replacedBytes) {
    long limit = allowedBytes();
    if (!couldEverHold(writtenBytes)) {
      return Verdict.REFUSED;
    }
    long growth = Math.max(1, writtenBytes - replacedBytes);
    if (growth >= claimedBytes || time.steadyMillis() > claimEndMillis) {
      claimedBytes = 0;
    }
    // Above the limit, as after it was lowered, a write frees only as much as it adds.
    long target = Math.max(limit - claimedBytes, use.totalBytes()) - growth;
    long stopNanos = 0;
    for (int steps = 1; workToward(target, growth); steps++) {
      if (steps == STEPS_PER_CLOCK_READING) {
        stopNanos = time.nanos() + PATIENCE_NANOS;
      } else if (steps % STEPS_PER_CLOCK_READING == 0 && time.nanos() - stopNanos >= 0) {
        claimedBytes = Math.max(claimedBytes, growth);
        claimEndMillis = time.steadyMillis() + CLAIM_MILLIS;
        return Verdict.NOT_YET;
      }
    }
    long used = use.totalBytes();
    boolean fits = used <= target || used + (growth > SMALL_WRITE_BYTES ? growth : 0) <= limit;
    return fits && !isNearCeiling(growth) ? Verdict.GRANTED : Verdict.REFUSED;
  }

  /**
   * Takes back what writes that were not admitted one by one have added beyond the limit. Returns
   * false if that takes more than a slice.
   *
   * @param usedBeforeBytes what was in use before them, which a lowered limit can be less than
   */
  public boolean catchUp(long usedBeforeBytes) {
    long target = Math.max(allowedBytes(), usedBeforeBytes);
    if (use.totalBytes() <= target) {
      return true;
    }
    long stopNanos = time.nanos() + PATIENCE_NANOS;
    for (int steps = 1; use.totalBytes() > target && freeSome(); steps++) {
      if (steps % STEPS_PER_CLOCK_READING == 0 && time.nanos() - stopNanos >= 0) {
        return false;
      }
    }
    return true;
  }

  private boolean workToward(long targetBytes, long growth) {
    long used = use.totalBytes();
    if (used > targetBytes && freeSome()) {
      return true;
    }
    if (isNearCeiling(growth)) {
      return garbage.freeSome() || expirer.reclaimSome() || pool.compactSome();
    }
    return isLoose(used) && pool.compactSome();
  }

  /** Whether this much more would leave too little of the ceiling to answer clients. */
  public boolean isNearCeiling(long growth) {
    return pool.pagedBytes() + growth > dataCeilingBytes();
  }

  /** Whether the pages hold so much more than the data that the process would outgrow its bound. */
  private boolean isLoose(long usedBytes) {
    long bound = Math.max(usedBytes, maxBytes);
    return pool.pagedBytes() - bound > bound / 20 + WASTE_ALLOWANCE_BYTES;
  }

  /** Works toward the limit from above. Returns whether there was work. */
  boolean step() {
    return use.totalBytes() > allowedBytes() && freeSome();
  }

  private boolean freeSome() {
    return garbage.freeSome() || expirer.reclaimSome() || evictor.trimSome() || evictor.evictSome();
  }
}
