package dev.ebb.store.expiry;

import static dev.ebb.store.Fixtures.MB;
import static dev.ebb.store.TestStore.SLICE_NANOS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.TestStore;
import dev.ebb.store.TestStore.Removal;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.wheel.TimingWheel;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ExpirerTest {
  private static final long PERIOD_NANOS = 100_000_000;

  @AutoClose private final TestStore cache = new TestStore(1);
  private final Expirer expirer = cache.store.expirer();

  @ParameterizedTest
  @EnumSource(ExpireStrategy.class)
  void keyLivesThroughItsDeadlineAndIsNeverSeenAfterIt(ExpireStrategy strategy) {
    cache.use(strategy);
    cache.set("lease", 1, cache.now() + 100);
    cache.advance(100);
    cache.store.keepHouse(PERIOD_NANOS);
    cache.settle();
    assertThat(cache.entry("lease").exists()).isTrue();

    cache.advance(1);
    assertThat(cache.size()).isOne();
    assertThat(cache.entry("lease").exists()).isFalse();
    cache.settle();
    assertThat(cache.expired).containsExactly(new Removal(0, "lease", 1));
    cache.assertHoldsNoMemory();
  }

  @Test
  void massExpiryIsWorkedOffInSlicesAndItsBlocksAreGivenBack() {
    cache.fill("k", 150_000, cache.now() + 60_000);
    cache.nanosPerReading = SLICE_NANOS;
    cache.advance(60_001);
    assertThat(expirer.backlog()).isEqualTo(150_000);

    assertThat(cache.store.runSlice(SLICE_NANOS)).isTrue();
    assertThat(cache.expired).hasSizeBetween(1, 100);

    cache.settle();
    assertThat(cache.expired.size()).isEqualTo(150_000);
    assertThat(expirer.backlog()).isZero();
    assertThat(expirer.nextEventMillis()).isEqualTo(TimingWheel.NEVER);
    cache.assertHoldsNoMemory();

    for (int period = 0; period < 20; period++) {
      cache.store.keepHouse(PERIOD_NANOS);
      cache.settle();
    }
    assertThat(cache.pool.mappedBytes()).isEqualTo(MB);
  }

  @Test
  void lazyKeepsExpiredKeysUntilTheStrategyChanges() {
    cache.use(ExpireStrategy.LAZY);
    cache.fill("k", 500, cache.now() + 10);
    cache.advance(11);
    cache.store.keepHouse(PERIOD_NANOS);
    cache.settle();
    assertThat(cache.size()).isEqualTo(500);
    assertThat(expirer.backlog()).isEqualTo(500);
    assertThat(expirer.nextEventMillis()).isEqualTo(TimingWheel.NEVER);

    cache.use(ExpireStrategy.TIMER);
    assertThat(expirer.nextEventMillis()).isEqualTo(cache.now());
    cache.settle();
    assertThat(cache.size()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"TIMER", "SAMPLED"})
  void heldKeysWaitWithoutKeepingTheLoopAwake(ExpireStrategy strategy) {
    cache.use(strategy);
    cache.fill("k", 500, cache.now());
    expirer.hold(true);
    cache.advance(1);
    cache.store.keepHouse(PERIOD_NANOS);
    cache.settle();
    assertThat(cache.size()).isEqualTo(500);
    assertThat(expirer.nextEventMillis()).isEqualTo(TimingWheel.NEVER);

    expirer.hold(false);
    cache.store.keepHouse(PERIOD_NANOS);
    cache.settle();
    assertThat(cache.size()).isZero();
  }

  @Test
  void parkedKeyRevivedByAStepBackExpiresAtItsDeadline() {
    cache.use(ExpireStrategy.LAZY);
    cache.set("key", 1, cache.now() + 10);
    cache.advance(11);
    cache.settle();

    cache.advance(-11);
    cache.use(ExpireStrategy.TIMER);
    cache.settle();

    assertThat(cache.size()).isOne();
    assertThat(expirer.nextEventMillis()).isEqualTo(cache.now() + 11);
  }

  @Test
  void samplingStopsOnceFewOfItsDrawsHaveExpired() {
    cache.use(ExpireStrategy.SAMPLED);
    cache.fill("live", 2000, cache.now() + 60_000);
    cache.fill("due", 8000, cache.now());
    cache.advance(1);
    cache.settle();
    assertThat(cache.expired).isEmpty();

    cache.store.keepHouse(PERIOD_NANOS);

    assertThat(cache.expired)
        .hasSizeBetween(3000, 7500)
        .allMatch(removal -> removal.key().startsWith("due"));
    assertThat(expirer.cyclesCutShort()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"20, 25", "7, 50"})
  void samplingKeepsToItsShareOfThePeriodAndResumesAtTheNextDatabase(
      int sampleSize, int timePercent) {
    expirer.configure(ExpireStrategy.SAMPLED, new Expirer.Sampling(sampleSize, 25, timePercent));
    cache.fill("k", 2000, cache.now());
    cache.keyspace.swap(0, 1);
    cache.fill("k", 2000, cache.now());
    cache.advance(1);
    cache.nanosPerReading = PERIOD_NANOS / 100;

    cache.store.keepHouse(PERIOD_NANOS);
    assertThat(cache.expired).hasSize(sampleSize * timePercent);
    cache.store.keepHouse(PERIOD_NANOS);

    assertThat(cache.keyspace.databases())
        .extracting(Database::size)
        .containsOnly(2000 - (long) sampleSize * timePercent);
    assertThat(expirer.cyclesCutShort()).isEqualTo(2);
  }
}
