package dev.ebb.store.eviction;

import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.time.Time;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the hit ratio of recent reads would have been with more memory, or less. Each size has a
 * {@link MiniCache}, fed with a sample of the keys by their hashes, as in SHARDS. The models tell
 * only how far each size differs from the real cache, whose hit ratio is known exactly, so most of
 * the luck of the sample cancels.
 */
public final class HitRatioCurve {
  /** How the real cache uses its memory. */
  public interface Scale {
    /** The limit, or 0. */
    long maxBytes();

    long countedBytes();

    /** What all keys would hold if none were compressed. */
    long plainBytes();

    /** How much of {@link #plainBytes} a cache of this size would hold. */
    long capacityAt(long bytes);
  }

  public record Point(long bytes, double hitRatio) {}

  /** So many reads must have been seen, and a twentieth of them by each model. */
  public static final int MIN_READS = 10_000;

  private static final int DOUBLINGS = 3;
  private static final int SIZES = 2 * DOUBLINGS + 1;
  private static final int NO_KEY_IS_SAMPLED = Long.SIZE + 1;
  private static final int MAX_LEVEL = 24;

  /** Old reads count half after this time, or this many in some model, while plenty are left. */
  private static final double HALF_LIFE_NANOS = 300e9;

  private static final double MOST_READS = 2_000_000;
  private static final double PLENTY_OF_READS = 20_000;

  /** The models' share of the time. Idle time is not free to take: a lone client waits for it. */
  private static final double TIME_SHARE = 0.01;

  private static final long MAX_CREDIT_NANOS = 20_000_000;

  /** How much of the model's error at the real size is taken to remain after each doubling. */
  private static final double ERROR_KEPT = 0.6;

  private final Keyspace keyspace;
  private final Time time;
  private final Evictor evictor;
  private final Scale scale;
  private final SampledKey key = new SampledKey();

  /** From the smallest size up, or none until a command meets a key. */
  private MiniCache[] models = {};

  private @Nullable RecentTtls ttls;
  private boolean isEnabled;
  private int sampledLevel = NO_KEY_IS_SAMPLED;

  // What the models were made for.
  private long flushes;
  private long maxBytes;
  private EvictionPolicy policy = EvictionPolicy.NOEVICTION;

  private final SampledKey lastWritten = new SampledKey();
  private long lastWrittenMillis;
  private long lastTtlMillis;

  // The real reads: since the last housekeeping, and fading before it.
  private long newReads;
  private long newHits;
  private double reads;
  private double hits;

  /**
   * Whether the models were started beside a full cache, and have yet to fill. Until then they
   * would miss the keys that it had lost, and more memory would seem useless.
   */
  private boolean isWarmingUp;

  private int affordableLevel;
  private long creditNanos = MAX_CREDIT_NANOS;
  private long spentNanos;

  @SuppressWarnings("UnusedVariable") // It keeps the reads from being optimised away.
  private int prefetched;

  public HitRatioCurve(Keyspace keyspace, Time time, Evictor evictor, Scale scale) {
    this.keyspace = keyspace;
    this.time = time;
    this.evictor = evictor;
    this.scale = scale;
  }

  public void setEnabled(boolean enabled) {
    isEnabled = enabled;
    restart();
  }

  public boolean isEnabled() {
    return isEnabled;
  }

  private void restart() {
    models = new MiniCache[0];
    ttls = null;
    lastWritten.id = 0;
    sampledLevel = isEnabled ? 0 : NO_KEY_IS_SAMPLED;
    affordableLevel = 0;
    creditNanos = MAX_CREDIT_NANOS;
    resetStatistics();
  }

  /** Forgets the reads so far. The models keep their keys. */
  public void resetStatistics() {
    newReads = 0;
    newHits = 0;
    fade(0);
  }

  /** Notes a lookup that counts as a hit or a miss. */
  public void noteRead(Entry entry) {
    long id = idOf(entry);
    if (Long.numberOfLeadingZeros(id) >= sampledLevel) {
      show(entry, id, false, entry.exists());
    }
    newReads++;
    newHits += entry.exists() ? 1 : 0;
  }

  /** Notes that a command has changed or deleted a key. */
  public void noteWrite(Entry entry) {
    long id = idOf(entry);
    if (Long.numberOfLeadingZeros(id) >= sampledLevel) {
      show(entry, id, true, entry.exists());
    }
  }

  /** Notes that a key is about to be deleted, or would be if it were there: a model may have it. */
  public void noteDeletion(Entry entry) {
    long id = idOf(entry);
    if (Long.numberOfLeadingZeros(id) >= sampledLevel) {
      show(entry, id, true, false);
    }
  }

  /**
   * Notes that a write to an absent key has found no room, which a larger cache might have had. Its
   * TTL is taken to be that of the last write.
   */
  public void noteRefusal(Entry entry, long valueLength) {
    long id = idOf(entry);
    if (Long.numberOfLeadingZeros(id) >= sampledLevel && !entry.exists() && models.length > 0) {
      key.id = id;
      key.exists = true;
      key.bytes =
          (int)
              Math.min(
                  MiniTable.MAX_BYTES, Entry.stringFootprint(entry.key().length(), valueLength));
      key.isProtected = false;
      key.deadline = lastTtlMillis == 0 ? Entry.NO_DEADLINE : time.nowMillis() + lastTtlMillis;
      showModels(true);
    }
  }

  /** The hash's own bits have other uses, such as jitter, that the sample must not follow. */
  private static long idOf(Entry entry) {
    return (entry.keyHash() + entry.database().salt()) * 0xD6E8FEB86659FD93L;
  }

  private void show(Entry entry, long id, boolean isWrite, boolean exists) {
    restartIfOutdated();
    key.exists = exists;
    describe(entry, id, isWrite, ttls != null ? ttls : start());
    showModels(isWrite);
  }

  private void showModels(boolean isWrite) {
    boolean goesOn = key.id == lastWritten.id && time.nowMillis() == lastWrittenMillis;
    // A command tells of one write with several events.
    if (isWrite && goesOn && key.isLike(lastWritten)) {
      return;
    }
    lastWritten.copy(key);
    lastWritten.id = isWrite ? key.id : 0;
    lastWrittenMillis = time.nowMillis();
    for (MiniCache model : models) {
      prefetched += model.prefetch(key);
    }
    int leastLevel = MAX_LEVEL;
    for (MiniCache model : models) {
      if (key.level() >= model.level()) {
        if (isWrite) {
          model.write(key, goesOn);
        } else {
          model.read(key);
        }
        long nanos = model.takeWorkNanos();
        spentNanos += nanos;
        creditNanos -= nanos;
      }
      leastLevel = Math.min(leastLevel, model.level());
    }
    sampledLevel = leastLevel;
    if (creditNanos < 0) {
      economize();
    }
  }

  private void describe(Entry entry, long id, boolean isWrite, RecentTtls recent) {
    key.id = id;

    if (key.exists) {
      key.bytes = (int) Math.min(MiniTable.MAX_BYTES, entry.plainFootprint());
      key.isProtected = entry.isProtected();
      key.deadline = entry.deadline();
      key.freshDeadline = key.deadline;
      if (isWrite) {
        lastTtlMillis = key.deadline == Entry.NO_DEADLINE ? 0 : key.deadline - time.nowMillis();
        recent.put(id, lastTtlMillis);
      } else if (key.deadline != Entry.NO_DEADLINE) {
        key.freshDeadline = Math.max(key.deadline, time.nowMillis() + recent.get(id));
      }
    }
  }

  private void restartIfOutdated() {
    if (models.length > 0
        && (flushes != keyspace.largeFlushes()
            || maxBytes != scale.maxBytes()
            || policy != evictor.policy())) {
      restart();
    }
  }

  private RecentTtls start() {
    flushes = keyspace.largeFlushes();
    maxBytes = scale.maxBytes();
    policy = evictor.policy();
    models = new MiniCache[SIZES];
    long heldBytes = scale.plainBytes();
    isWarmingUp = maxBytes > 0 && scale.countedBytes() > maxBytes / 2;
    Arrays.setAll(models, i -> new MiniCache(time, policy, keyspace.usage(), 0, heldBytes, i));
    resize();
    ttls = new RecentTtls();
    return ttls;
  }

  private long bytesAt(int index) {
    long base = maxBytes > 0 ? maxBytes : scale.countedBytes();
    return (long) Math.scalb((double) base, index - DOUBLINGS);
  }

  /** Without a limit the sizes follow the data, and from its own size on nothing has to go. */
  private void resize() {
    for (int i = 0; i < models.length; i++) {
      models[i].setCapacity(
          maxBytes == 0 && i >= DOUBLINGS ? Long.MAX_VALUE : scale.capacityAt(bytesAt(i)));
    }
  }

  /** Halves the sample. The work that this leaves gets a little time to show. */
  private void economize() {
    affordableLevel = Math.min(MAX_LEVEL, sampledLevel + 1);
    for (MiniCache model : models) {
      model.thinOut(affordableLevel);
    }
    sampledLevel = affordableLevel;
    creditNanos = MAX_CREDIT_NANOS / 8;
  }

  /** Lets old reads fade, and fits the sample to the models' share of the time. */
  public void keepHouse(long elapsedNanos) {
    restartIfOutdated();
    if (models.length > 0 && models[0].isWornOut()) {
      restart();
    }
    // A lull earns nothing, or the burst after it would be slowed by more than the share.
    boolean isLull = newReads == 0 && spentNanos == 0;
    long allowedNanos = isLull ? 0 : (long) (TIME_SHARE * (double) elapsedNanos);
    creditNanos =
        Math.min(Math.max(MAX_CREDIT_NANOS, 2 * allowedNanos), creditNanos + allowedNanos);
    if (newReads > 0 && 3 * spentNanos < allowedNanos && creditNanos >= MAX_CREDIT_NANOS) {
      affordableLevel = Math.max(0, affordableLevel - 1);
      for (MiniCache model : models) {
        model.widen(affordableLevel);
        sampledLevel = Math.min(sampledLevel, model.level());
      }
    }
    spentNanos = 0;
    resize();
    if (isWarmingUp && Stream.of(models).allMatch(MiniCache::isWarm)) {
      isWarmingUp = false;
      resetStatistics();
    }
    addNewReads();
    DoubleSummaryStatistics counted = countedReads();
    if (counted.getCount() > 0 && counted.getMin() > PLENTY_OF_READS) {
      fade(
          Math.min(
              Math.pow(0.5, (double) elapsedNanos / HALF_LIFE_NANOS),
              MOST_READS / counted.getMax()));
    }
  }

  private DoubleSummaryStatistics countedReads() {
    return Stream.of(models).mapToDouble(MiniCache::countedReads).summaryStatistics();
  }

  private void addNewReads() {
    reads += (double) newReads;
    hits += (double) newHits;
    newReads = 0;
    newHits = 0;
  }

  private void fade(double keptShare) {
    reads *= keptShare;
    hits *= keptShare;
    for (MiniCache model : models) {
      model.fade(keptShare);
    }
  }

  /** Whether keys have been read since the start, so that a curve may be asked for. */
  public boolean hasReads() {
    return models.length > 0 && reads > 0;
  }

  /** From the smallest size up; empty while too little has been seen. */
  public List<Point> points() {
    restartIfOutdated();
    double allReads = reads + (double) newReads;
    if (models.length == 0
        || isWarmingUp
        || allReads < MIN_READS
        || countedReads().getMin() < MIN_READS / 20.0) {
      return List.of();
    }
    double[] ratios = new double[SIZES];
    double error = models[DOUBLINGS].extraMisses();
    for (int i = 0; i < SIZES; i++) {
      double extraMisses =
          models[i].extraMisses() - error * Math.pow(ERROR_KEPT, Math.abs(i - DOUBLINGS));
      ratios[i] = Math.max(0, Math.min(1, (hits + (double) newHits - extraMisses) / allReads));
    }
    // More memory never hurts by much, so where it seems to, that is the sample's luck.
    for (int step = 1; step <= DOUBLINGS; step++) {
      ratios[DOUBLINGS + step] = Math.max(ratios[DOUBLINGS + step], ratios[DOUBLINGS + step - 1]);
      ratios[DOUBLINGS - step] = Math.min(ratios[DOUBLINGS - step], ratios[DOUBLINGS - step + 1]);
    }
    return IntStream.range(0, SIZES).mapToObj(i -> new Point(bytesAt(i), ratios[i])).toList();
  }
}
