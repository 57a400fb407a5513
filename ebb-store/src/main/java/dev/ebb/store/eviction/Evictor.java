package dev.ebb.store.eviction;

import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.keyspace.Usage;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import java.util.List;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Applies the {@link EvictionPolicy} across all databases, one key at a time. */
public final class Evictor {
  private final Keyspace keyspace;
  private final List<Database> databases;
  private final Usage usage;
  private final RandomGenerator random;
  private final CandidatePool pool;
  private final Longs sampled = new Longs();
  private EvictionPolicy policy = EvictionPolicy.NOEVICTION;
  private int samples = 5;

  public Evictor(Keyspace keyspace, RandomGenerator random) {
    this.keyspace = keyspace;
    this.databases = keyspace.databases();
    this.usage = keyspace.usage();
    this.random = random;
    this.pool = new CandidatePool(usage);
  }

  public void configure(EvictionPolicy policy, int samples) {
    this.policy = policy;
    this.samples = samples;
    pool.clear();
    keyspace.shield().forget();
    usage.track(
        switch (policy.order()) {
          case LEAST_FREQUENTLY_USED -> Usage.Tracking.FREQUENCY;
          case LEAST_RECENTLY_MODIFIED -> Usage.Tracking.LAST_CHANGE;
          default -> Usage.Tracking.LAST_USE;
        });
  }

  /** Works toward evicting one key, and mostly does. Returns false if no key is eligible. */
  public boolean evictSome() {
    boolean evicts = policy != EvictionPolicy.NOEVICTION && keyspace.mayEvict();
    Database database = evicts ? drawDatabase() : null;
    if (database == null) {
      return false;
    }
    if (keyspace.shield().blocksPolicy()) {
      return keyspace.shield().search(databases, policy.volatileOnly());
    }
    switch (policy.order()) {
      case RANDOM -> database.evict(drawRecord(database));
      case NEAREST_DEADLINE -> evictSoonest(database);
      default -> {
        sample(database, samples);
        for (int i = 0; i < sampled.size(); i++) {
          if (!keyspace.shield().refuses(sampled.get(i))) {
            pool.offer(database, sampled.get(i));
          }
        }
        pool.evictColdest(policy.volatileOnly());
      }
    }
    return true;
  }

  /** Draws by the number of eligible keys, so that each key has the same chance. */
  private @Nullable Database drawDatabase() {
    long total = 0;
    for (int i = 0; i < databases.size(); i++) {
      total += eligibleKeys(databases.get(i));
    }
    if (total == 0) {
      return null;
    }
    long drawn = random.nextLong(total);
    int index = 0;
    while (drawn >= eligibleKeys(databases.get(index))) {
      drawn -= eligibleKeys(databases.get(index++));
    }
    return databases.get(index);
  }

  private long eligibleKeys(Database database) {
    return policy.volatileOnly() ? database.timers().keys() : database.size();
  }

  private long drawRecord(Database database) {
    return policy.volatileOnly() ? database.timers().randomRecord() : database.randomRecord();
  }

  private void sample(Database database, int count) {
    sampled.clear();
    if (policy.volatileOnly()) {
      for (int i = 0; i < count; i++) {
        sampled.add(database.timers().randomRecord());
      }
    } else {
      database.sample(count, sampled);
    }
  }

  private void evictSoonest(Database anyEligible) {
    if (keyspace.shield().isUp()) {
      sample(anyEligible, samples);
      keyspace.shield().evictSoonestOf(anyEligible, sampled);
      return;
    }
    Database soonest = anyEligible;
    for (int i = 0; i < databases.size(); i++) {
      Database other = databases.get(i);
      if (other != soonest
          && other.timers().soonestFiledMillis() < soonest.timers().soonestFiledMillis()) {
        soonest = other;
      }
    }
    long record = soonest.timers().takeSoonestRecord();
    if (record != Memory.NONE) {
      soonest.evict(record);
    }
  }
}
