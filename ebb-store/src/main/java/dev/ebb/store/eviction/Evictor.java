package dev.ebb.store.eviction;

import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.KeyGroup;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.keyspace.Usage;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import java.util.List;
import java.util.random.RandomGenerator;

/** Applies the {@link EvictionPolicy} across all databases, one key at a time. */
public final class Evictor {
  private static final int LESSONS_PER_TURNOVER = 16;

  private final Keyspace keyspace;
  private final List<Database> databases;
  private final Usage usage;
  private final RandomGenerator random;
  private final Eligibility eligibility;
  private final CandidatePool pool;
  private final Learner learner;
  private final AdaptiveOrder adaptive;
  private final GroupOrder groupOrder;
  private final Runnable commit;
  private final Longs sampled = new Longs();
  private EvictionPolicy policy = EvictionPolicy.NOEVICTION;
  private int samples = 5;

  /** {@code commit} runs after each eviction. */
  public Evictor(
      PagePool pages, Time time, Keyspace keyspace, RandomGenerator random, Runnable commit) {
    this.commit = commit;
    this.keyspace = keyspace;
    this.databases = keyspace.databases();
    this.usage = keyspace.usage();
    this.random = random;
    this.eligibility = new Eligibility(keyspace);
    this.pool = new CandidatePool(usage);
    Ghosts ghosts = new Ghosts.InPages(pages, keyspace.memoryUse().history());
    this.learner = new Learner(usage, eligibility, ghosts, LESSONS_PER_TURNOVER, random);
    Appraiser appraiser = new Appraiser(usage, learner, time);
    this.adaptive = new AdaptiveOrder(keyspace, eligibility, learner, appraiser, random);
    this.groupOrder = new GroupOrder(usage, appraiser, random);
  }

  public void configure(EvictionPolicy policy, int samples) {
    boolean wasAdaptive = isAdaptive();
    this.policy = policy;
    this.samples = samples;
    pool.clear();
    keyspace.noEvictFilter().forget();
    eligibility.follow(policy);
    keyspace.groups().setEvictable(policy.evictable());
    if (policy.volatileOnly()) {
      keyspace.deferFarDeadlines(false);
    }
    if (isAdaptive()) {
      if (!wasAdaptive) {
        learner.begin();
      }
      usage.trackHabits(learner);
      return;
    }
    usage.track(policy.tracking());
  }

  /** Works toward evicting one key, and mostly does. Returns false if no key is eligible. */
  public boolean evictSome() {
    boolean worked = chooseAndEvict();
    commit.run();
    return worked;
  }

  /** Evicts one key of a group that has a quota. Returns false if it has none to give. */
  public boolean evictFrom(KeyGroup group) {
    if (!keyspace.mayEvict() || group.evictableKeys() == 0) {
      return false;
    }
    groupOrder.evictOne(group, policy.order(), samples);
    commit.run();
    return true;
  }

  public EvictionPolicy policy() {
    return policy;
  }

  /**
   * A policy for keys with a deadline draws their timers, so after a change to it they all get one.
   */
  private boolean fileSome() {
    for (int i = 0; i < databases.size(); i++) {
      if (databases.get(i).timers().fileSome(false)) {
        return true;
      }
    }
    return false;
  }

  private boolean chooseAndEvict() {
    if (policy.volatileOnly() && keyspace.mayEvict() && fileSome()) {
      return true;
    }
    long keys = eligibleKeys();
    if (keys == 0) {
      return false;
    }
    if (keyspace.noEvictFilter().blocksPolicy()) {
      return keyspace.noEvictFilter().search(databases, policy.volatileOnly());
    }
    if (isAdaptive()) {
      adaptive.evictSome(keys);
      return true;
    }
    Database database = drawDatabase(keys);
    switch (policy.order()) {
      case RANDOM -> eligibility.evict(database, drawRecord(database));
      case NEAREST_DEADLINE -> evictSoonest(database);
      default -> {
        sample(database, samples);
        database.prefetchRecords(sampled);
        for (int i = 0; i < sampled.size(); i++) {
          if (!keyspace.noEvictFilter().refuses(sampled.get(i))) {
            pool.offer(database, sampled.get(i));
          }
        }
        pool.evictColdest(eligibility);
      }
    }
    return true;
  }

  public boolean hasVictims() {
    return eligibleKeys() > 0;
  }

  private long eligibleKeys() {
    return policy != EvictionPolicy.NOEVICTION && keyspace.mayEvict() ? eligibility.keys() : 0;
  }

  /** Frees some history that fewer keys, or another policy, have no use for. */
  public boolean trimSome() {
    return learner.holdsMemory() && learner.shrinkToward(isAdaptive() ? eligibility.keys() : 0);
  }

  private boolean isAdaptive() {
    return policy.order() == EvictionPolicy.Order.ADAPTIVE;
  }

  /** Draws by the number of eligible keys, so that each key has the same chance. */
  private Database drawDatabase(long keys) {
    long drawn = random.nextLong(keys);
    int index = 0;
    while (drawn >= eligibility.keysIn(databases.get(index))) {
      drawn -= eligibility.keysIn(databases.get(index++));
    }
    return databases.get(index);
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
    if (keyspace.noEvictFilter().isUp()) {
      sample(anyEligible, samples);
      keyspace.noEvictFilter().evictSoonestOf(anyEligible, sampled);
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
      eligibility.evict(soonest, record);
    }
  }
}
