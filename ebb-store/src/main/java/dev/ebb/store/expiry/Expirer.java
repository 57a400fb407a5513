package dev.ebb.store.expiry;

import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.keyspace.Timers;
import dev.ebb.store.time.Time;
import dev.ebb.store.wheel.TimingWheel;
import java.util.List;

/**
 * Applies the {@link ExpireStrategy} to all databases. The wheels turn under every strategy, so
 * expired keys can always be found at once; the strategy decides when they are removed.
 */
public final class Expirer {
  /** The settings of {@link ExpireStrategy#SAMPLED}. */
  public record Sampling(int sampleSize, int repeatPercent, int timePercent) {}

  private final List<Database> databases;
  private final Time time;
  private ExpireStrategy strategy = ExpireStrategy.TIMER;
  private Sampling sampling = new Sampling(20, 25, 25);
  private boolean held;
  private int nextSampledDatabase;
  private long cyclesCutShort;

  public Expirer(Keyspace keyspace, Time time) {
    this.databases = keyspace.databases();
    this.time = time;
  }

  public void configure(ExpireStrategy strategy, Sampling sampling) {
    this.strategy = strategy;
    this.sampling = sampling;
  }

  /** While held, expired keys are removed only when they are touched or their memory is needed. */
  public void hold(boolean held) {
    this.held = held;
  }

  /** Does one batch of work in each database. Returns whether there was any. */
  public boolean step() {
    boolean reclaim = strategy == ExpireStrategy.TIMER && !held;
    boolean worked = false;
    for (int i = 0; i < databases.size(); i++) {
      Timers timers = databases.get(i).timers();
      worked |= timers.settleSome(reclaim) || timers.sweepSome();
    }
    return worked;
  }

  /** Works toward freeing memory, under any strategy. Returns false if no key has expired. */
  public boolean reclaimSome() {
    for (int i = 0; i < databases.size(); i++) {
      if (databases.get(i).timers().reclaimSome()) {
        return true;
      }
    }
    return false;
  }

  /** The time at which {@link #step} must run next, or {@link TimingWheel#NEVER}. */
  public long nextEventMillis() {
    long next = TimingWheel.NEVER;
    for (int i = 0; i < databases.size() && strategy == ExpireStrategy.TIMER; i++) {
      Timers timers = databases.get(i).timers();
      // Parked keys are overdue, and no turn of the wheel will bring them up again.
      boolean overdue = !held && timers.backlog() > 0;
      next = Math.min(next, overdue ? time.nowMillis() : timers.nextEventMillis());
    }
    return next;
  }

  /** An upper bound on the number of expired keys that still hold memory. */
  public long backlog() {
    return databases.stream().mapToLong(database -> database.timers().backlog()).sum();
  }

  /** How often a sampling cycle ran out of time. */
  public long cyclesCutShort() {
    return cyclesCutShort;
  }

  public void resetStatistics() {
    cyclesCutShort = 0;
  }

  /** Runs the sampling cycle of one housekeeping period, if that is the strategy. */
  public void sample(long periodNanos) {
    if (strategy != ExpireStrategy.SAMPLED || held) {
      return;
    }
    long stopNanos = time.nanos() + periodNanos * sampling.timePercent() / 100;
    for (int visited = 0; visited < databases.size(); visited++) {
      int index = nextSampledDatabase % databases.size();
      nextSampledDatabase = index + 1;
      boolean repeat;
      do {
        repeat = drawSample(databases.get(index).timers());
        if (time.nanos() - stopNanos >= 0) {
          cyclesCutShort++;
          return;
        }
      } while (repeat);
    }
  }

  /** Returns whether so many had expired that another sample is worth drawing. */
  private boolean drawSample(Timers timers) {
    long drawn = Math.min(sampling.sampleSize(), timers.keys());
    long expired = 0;
    for (long i = 0; i < drawn; i++) {
      expired += timers.expireRandomKey() ? 1 : 0;
    }
    return expired * 100 > drawn * sampling.repeatPercent();
  }
}
