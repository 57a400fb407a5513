package dev.ebb.store.eviction;

import static dev.ebb.store.eviction.MiniTable.NO_DEADLINE;

import dev.ebb.store.eviction.EvictionPolicy.Order;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Usage;
import dev.ebb.store.time.Time;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * A scale model of a cache of another size: it takes one key in 2^level, has that share of the
 * memory, and runs the real policy. See Waldspurger et al., "Cache Modeling and Optimization using
 * Miniature Simulations".
 *
 * <p>Clients answer the real cache's misses, and not this one's. So a key that is missed only here
 * is filled in as if they had fetched it, and the write after a miss that was a hit here is passed
 * over. Each key thus has the deadline that it would have had at this size.
 */
final class MiniCache implements Population {
  private static final int SAMPLE = 16;
  private static final int MOST_DRAWS = 8 * SAMPLE;
  private static final int LESSONS_PER_TURNOVER = 4;
  private static final long READS_PER_KEY_WHEN_WARM = 4;
  private static final int MIN_KEYS_WHEN_WARM = 64;

  // What the work takes, about.
  private static final int USE_NANOS = 80;
  private static final int SEARCH_NANOS = 500;
  private static final int DRAW_NANOS = 20;
  private static final int ADAPTIVE_DRAW_NANOS = 35;

  /**
   * Deadlines are kept in steps of this from the start, which reach further than the model lives.
   */
  private static final int STEP_MILLIS = 4;

  private final MiniTable table = new MiniTable();
  private final Time time;
  private final long startMillis;
  private final SplittableRandom random;
  private final EvictionPolicy policy;
  private final Usage usage;
  private final Learner learner;
  private final Appraiser appraiser;

  private int level;

  /**
   * Keys that a lower level has just let in are not counted until the model has seen them a while.
   */
  private int countedLevel;

  private long usesUntilWarm;
  private long capacityBytes;
  private long usedBytes;
  private int evictableKeys;
  private int sweptRow;

  /**
   * About the nearest deadline, and the same among the rows that this sweep has passed or filled.
   */
  private int soonestStep = NO_DEADLINE;

  private int soonestStepOfSweep = NO_DEADLINE;
  private boolean isPassingOver;

  /** What the real cache held at the start, and this one has not met since. */
  private double unseenBytes;

  /** Whether it has had to evict, or has met most of its keys several times. */
  private boolean isWarm;

  private long reads;
  private double extraMisses;
  private double countedReads;
  private long workNanos;

  MiniCache(
      Time time, EvictionPolicy policy, Usage realUsage, int level, long realBytes, long seed) {
    this.time = time;
    this.startMillis = time.nowMillis();
    this.random = new SplittableRandom(seed);
    this.policy = policy;
    this.level = level;
    this.countedLevel = level;
    this.unseenBytes = (double) realBytes;
    this.usage = realUsage.twin(random);
    this.learner =
        new Learner(
            usage, this, new Ghosts.OnHeap(2 * MiniTable.MAX_KEYS), LESSONS_PER_TURNOVER, random);
    this.appraiser = new Appraiser(usage, learner, time);
    if (policy.order() == Order.ADAPTIVE) {
      usage.trackHabits(learner);
    } else {
      usage.track(policy.tracking());
    }
  }

  @Override
  public long keys() {
    return evictableKeys;
  }

  @Override
  public long bytes() {
    return usedBytes;
  }

  @Override
  public boolean volatileOnly() {
    return policy.volatileOnly();
  }

  /** The size of the cache that this stands for, in {@link Entry#plainFootprint}s. */
  void setCapacity(long bytes) {
    capacityBytes = bytes;
  }

  int level() {
    return level;
  }

  int prefetch(SampledKey key) {
    return key.level() >= level ? table.prefetch(key.id) : 0;
  }

  void read(SampledKey key) {
    int row = table.find(key.id);
    boolean hasLapsed = row != MiniTable.ABSENT && hasLapsed(row);
    boolean isHit = row != MiniTable.ABSENT && !hasLapsed;
    if (isHit) {
      touch(row);
      table.setAwaitsRefill(row, !key.exists);
    } else if (hasLapsed) {
      remove(row);
    } else {
      isHit = key.exists && wouldHaveHeld(key);
    }
    isWarm |= ++reads > READS_PER_KEY_WHEN_WARM * (table.size() + MIN_KEYS_WHEN_WARM);
    if (key.level() >= countedLevel) {
      countedReads++;
      extraMisses += Math.scalb((key.exists ? 1.0 : 0) - (isHit ? 1 : 0), countedLevel);
    }
    if (key.exists && (row == MiniTable.ABSENT || hasLapsed)) {
      add(key, isHit ? key.deadline : key.freshDeadline);
    }
    countUse();
  }

  /** A key from before the start would be here by the chance that the free room gives it. */
  private boolean wouldHaveHeld(SampledKey key) {
    if (unseenBytes <= 0) {
      return false;
    }
    boolean isHeld =
        random.nextDouble() * unseenBytes < (double) (capacityBytes - (usedBytes << level));
    unseenBytes -= Math.scalb((double) key.bytes, level);
    return isHeld;
  }

  /** {@code goesOn} says that this is more of the write before, which is no further use. */
  void write(SampledKey key, boolean goesOn) {
    int row = table.find(key.id);
    if (row != MiniTable.ABSENT && (!key.exists || hasLapsed(row))) {
      remove(row);
      row = MiniTable.ABSENT;
    }
    isPassingOver = row != MiniTable.ABSENT && (goesOn ? isPassingOver : table.awaitsRefill(row));
    if (isPassingOver) {
      table.setAwaitsRefill(row, false);
    } else if (row != MiniTable.ABSENT) {
      if (!goesOn) {
        touch(row);
        table.setUsage(row, usage.afterChange(table.usage(row)));
      }
      forget(row);
      fill(row, key, key.deadline);
      makeRoom(0);
    } else if (key.exists) {
      add(key, key.deadline);
    }
    countUse();
  }

  private void touch(int row) {
    table.setUsage(row, usage.afterUse(table.usage(row), table.deadline(row) != NO_DEADLINE));
  }

  private void add(SampledKey key, long deadline) {
    if (table.size() == MiniTable.MAX_KEYS) {
      thinOut(level + 1);
    }
    if (key.level() >= level && key.bytes <= capacityBytes && makeRoom(key.bytes)) {
      int row = table.add(key.id);
      table.setUsage(row, usage.ofNewKey(0, key.id));
      fill(row, key, deadline);
    }
  }

  private void fill(int row, SampledKey key, long deadline) {
    boolean isTimed = deadline != Entry.NO_DEADLINE;
    boolean isEvictable =
        policy.order() != Order.NONE && !key.isProtected && (isTimed || !volatileOnly());
    table.fill(row, key.bytes, isTimed ? stepOf(deadline) : NO_DEADLINE, isEvictable);
    noteDeadlineOf(row);
    usedBytes += key.bytes;
    evictableKeys += isEvictable ? 1 : 0;
  }

  private void noteDeadlineOf(int row) {
    soonestStepOfSweep = Math.min(soonestStepOfSweep, table.deadline(row));
    soonestStep = Math.min(soonestStep, soonestStepOfSweep);
  }

  private void forget(int row) {
    usedBytes -= table.bytes(row);
    evictableKeys -= table.isEvictable(row) ? 1 : 0;
  }

  private void remove(int row) {
    forget(row);
    table.remove(row);
  }

  private int stepOf(long millis) {
    return (int) Math.max(0, Math.min(NO_DEADLINE - 1, (millis - startMillis) / STEP_MILLIS));
  }

  private long deadlineOf(int row) {
    int step = table.deadline(row);
    return step == NO_DEADLINE
        ? Entry.NO_DEADLINE
        : startMillis + (long) step * STEP_MILLIS + STEP_MILLIS / 2;
  }

  private boolean hasLapsed(int row) {
    return table.deadline(row) != NO_DEADLINE && deadlineOf(row) < time.nowMillis();
  }

  /** Each use also looks at one row, so that lapsed keys leave without being met. */
  private void countUse() {
    workNanos += USE_NANOS;
    if (++sweptRow >= table.size()) {
      sweptRow = 0;
      soonestStep = soonestStepOfSweep;
      soonestStepOfSweep = NO_DEADLINE;
    }
    while (sweptRow < table.size() && hasLapsed(sweptRow)) {
      remove(sweptRow);
    }
    if (sweptRow < table.size()) {
      noteDeadlineOf(sweptRow);
    }
    if (countedLevel > level && --usesUntilWarm <= 0) {
      countedLevel = level;
    }
  }

  /** One key may be larger than the model's whole share, so half of it may stand over. */
  private boolean makeRoom(int bytes) {
    boolean isFreeing = true;
    while (usedBytes + bytes / 2 > capacityBytes >> level && table.size() > 0 && isFreeing) {
      isWarm = true;
      isFreeing = policy.order() == Order.NEAREST_DEADLINE ? evictSoonest() : evictOne();
    }
    return isFreeing;
  }

  /** The real cache knows its nearest deadline, and needs no sample. */
  private boolean evictSoonest() {
    workNanos += SEARCH_NANOS;
    int victim = table.soonest();
    if (victim != MiniTable.ABSENT) {
      remove(victim);
    }
    return victim != MiniTable.ABSENT;
  }

  private boolean evictOne() {
    ReuseModel model = policy.order() == Order.ADAPTIVE ? learner.model() : null;
    double keyTicksEach = model == null ? 0 : appraiser.beginSample() / SAMPLE;
    // Without evictable keys, only a lapsed one can make room.
    int draws =
        evictableKeys > 0 ? MOST_DRAWS : soonestStep <= stepOf(time.nowMillis()) ? SAMPLE : 0;
    int sample = policy.order() == Order.RANDOM ? 1 : SAMPLE;
    int victim = MiniTable.ABSENT;
    double least = Double.POSITIVE_INFINITY;
    for (int wanted = sample; wanted > 0 && draws > 0; draws--) {
      int row = random.nextInt(table.size());
      workNanos += model == null ? DRAW_NANOS : ADAPTIVE_DRAW_NANOS;
      if (hasLapsed(row)) {
        remove(row);
        return true;
      }
      if (table.isEvictable(row)) {
        wanted--;
        double worth = worthOf(row, model, keyTicksEach);
        victim = worth < least ? row : victim;
        least = Math.min(least, worth);
      }
    }
    if (victim == MiniTable.ABSENT) {
      return false;
    }
    if (model != null) {
      learner.evicted(0, table.id(victim), table.usage(victim));
    }
    remove(victim);
    return true;
  }

  private double worthOf(int row, @Nullable ReuseModel model, double keyTicks) {
    if (model != null) {
      return appraiser.appraise(
          model, table.usage(row), table.bytes(row), deadlineOf(row), keyTicks);
    }
    return (double) -usage.coldness(table.usage(row));
  }

  /** Takes fewer keys from here on, if that level is higher. */
  void thinOut(int newLevel) {
    int oldLevel = level;
    if (newLevel > level) {
      level = newLevel;
      reads >>= newLevel - oldLevel;
      countedLevel = Math.max(countedLevel, level);
      for (int row = table.size() - 1; row >= 0; row--) {
        if (Long.numberOfLeadingZeros(table.id(row)) < level) {
          remove(row);
        }
      }
    }
  }

  /** Takes twice the keys from here on, if there is room for them and the level may fall. */
  void widen(int leastLevel) {
    if (level > leastLevel && level == countedLevel && table.size() < MiniTable.MAX_KEYS / 3) {
      unseenBytes = 0;
      level--;
      usesUntilWarm = 8L * table.size();
    }
  }

  /** How many more misses than the real cache this size would have had. It may be negative. */
  double extraMisses() {
    return extraMisses;
  }

  boolean isWarm() {
    return isWarm;
  }

  /** How many reads that rests on. */
  double countedReads() {
    return countedReads;
  }

  void fade(double keptShare) {
    extraMisses *= keptShare;
    countedReads *= keptShare;
  }

  long takeWorkNanos() {
    long nanos = workNanos;
    workNanos = 0;
    return nanos;
  }

  /** Whether its keys' ages are about to wrap. */
  boolean isWornOut() {
    return usage.isAgingDue();
  }
}
