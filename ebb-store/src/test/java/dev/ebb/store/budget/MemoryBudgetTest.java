package dev.ebb.store.budget;

import static dev.ebb.store.Fixtures.KB;
import static dev.ebb.store.Fixtures.MB;
import static dev.ebb.store.Fixtures.repeatWhile;
import static dev.ebb.store.keyspace.Entry.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.TestStore;
import dev.ebb.store.eviction.EvictionPolicy;
import dev.ebb.store.expiry.ExpireStrategy;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.memory.PagePool;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
  @AutoClose private final TestStore cache = new TestStore(1, new PagePool(36 * MB, Runnable::run));
  private final MemoryBudget budget = cache.store.budget();
  private int written;

  private Verdict writeNewKey(int valueLength) {
    return cache.write("k" + written++, valueLength, NO_DEADLINE);
  }

  private void fillToLimit(EvictionPolicy policy, long maxBytes) {
    cache.use(policy, maxBytes);
    repeatWhile(() -> writeNewKey(200) == Verdict.GRANTED && cache.evicted.isEmpty());
    cache.evicted.clear();
  }

  @Test
  void noEvictionRefusesAtTheLimitUntilKeysAreDeleted() {
    fillToLimit(EvictionPolicy.NOEVICTION, MB);
    assertThat(cache.store.usedBytes()).isBetween((long) MB, MB + 8L * KB);
    assertThat(cache.size()).isEqualTo(written - 1);

    for (int i = 0; i < 100; i++) {
      cache.entry("k" + i).delete();
    }

    assertThat(writeNewKey(100 * KB)).isEqualTo(Verdict.REFUSED);
    assertThat(writeNewKey(200)).isEqualTo(Verdict.GRANTED);
  }

  @Test
  void writeTooLargeForAnEmptyCacheEvictsNothing() {
    fillToLimit(EvictionPolicy.ALLKEYS_LRU, MB);

    assertThat(writeNewKey(MB)).isEqualTo(Verdict.REFUSED);
    assertThat(budget.reserve(new Demand().add(0, Entry.stringFootprint(1, 500L * MB)), true))
        .isEqualTo(Verdict.REFUSED);
    assertThat(cache.evicted).isEmpty();

    assertThat(writeNewKey(MB - 8 * KB)).isEqualTo(Verdict.GRANTED);
    assertThat(cache.store.usedBytes()).isLessThanOrEqualTo(MB);
  }

  @Test
  void overwriteNeedsRoomOnlyForItsGrowth() {
    cache.set("large", 600 * KB, NO_DEADLINE);
    cache.use(EvictionPolicy.NOEVICTION, MB);

    assertThat(cache.write("other", 700 * KB, NO_DEADLINE)).isEqualTo(Verdict.REFUSED);
    assertThat(cache.write("large", 700 * KB, NO_DEADLINE)).isEqualTo(Verdict.GRANTED);
  }

  @Test
  void garbageGoesBeforeAnyKey() {
    cache.set("large", 3 * MB, NO_DEADLINE);
    cache.fill("k", 1000, NO_DEADLINE);
    cache.use(EvictionPolicy.ALLKEYS_LRU, 4 * MB);
    cache.entry("large").delete();

    assertThat(cache.write("next", 3 * MB, NO_DEADLINE)).isEqualTo(Verdict.GRANTED);
    assertThat(cache.evicted).isEmpty();
  }

  @Test
  void largeWriteWaitsInSlicesAndSmallOnesCannotTakeItsRoom() {
    fillToLimit(EvictionPolicy.ALLKEYS_LRU, 4 * MB);
    cache.nanosPerReading = 50_000;
    long bytes = Entry.stringFootprint(5, 2 * MB);

    int waits = 0;
    while (budget.reserve(new Demand().add(0, bytes), true) == Verdict.NOT_YET) {
      assertThat(++waits).isLessThan(500);
      for (int i = 0; i < 200; i++) {
        assertThat(writeNewKey(200)).isEqualTo(Verdict.GRANTED);
      }
      cache.advance(1);
    }

    assertThat(waits).isGreaterThan(10);
    assertThat(cache.store.usedBytes() + bytes).isBetween(4L * MB - 16 * KB, 4L * MB);
  }

  @Test
  void claimOfAWriterThatLeftLapses() {
    fillToLimit(EvictionPolicy.ALLKEYS_LRU, 4 * MB);
    cache.nanosPerReading = 50_000;
    assertThat(budget.reserve(new Demand().add(0, 2 * MB), true)).isEqualTo(Verdict.NOT_YET);
    cache.evicted.clear();

    cache.advance(1000);

    assertThat(writeNewKey(200)).isEqualTo(Verdict.GRANTED);
    assertThat(cache.evicted).isEmpty();
  }

  @Test
  void loweredLimitIsReachedInSlicesWhileWritesGoOn() {
    fillToLimit(EvictionPolicy.ALLKEYS_LRU, 4 * MB);
    cache.nanosPerReading = 10_000;

    budget.setMaxBytes(MB);

    assertThat(writeNewKey(200)).isEqualTo(Verdict.GRANTED);
    assertThat(cache.evicted).hasSizeBetween(1, 3);
    assertThat(cache.settle()).isGreaterThan(100);
    assertThat(cache.store.usedBytes()).isBetween(MB - 8L * KB, (long) MB);
  }

  @Test
  void loweredLimitWithoutEvictionKeepsTheKeysAndRefusesWrites() {
    cache.fill("k", 20_000, NO_DEADLINE);
    cache.use(EvictionPolicy.NOEVICTION, 512 * KB);
    cache.settle();

    assertThat(cache.write("new", 1, NO_DEADLINE)).isEqualTo(Verdict.REFUSED);
    assertThat(cache.size()).isEqualTo(20_000);
  }

  @Test
  void ceilingRefusesWritesWhileRepliesStillFitAndExpiredKeysMakeRoom() {
    cache.use(ExpireStrategy.LAZY);
    repeatWhile(() -> cache.write("k" + written++, 1000, cache.now()) == Verdict.GRANTED);
    assertThat(cache.store.usedBytes()).isGreaterThan(26 * MB);
    assertThat(cache.pool.ceilingBytes() - cache.pool.pagedBytes()).isGreaterThan(3 * MB);

    cache.advance(1);

    assertThat(writeNewKey(10 * MB)).isEqualTo(Verdict.GRANTED);
  }

  @Test
  void limitAboveTheCeilingEvictsInsteadOfRefusing() {
    cache.use(EvictionPolicy.ALLKEYS_LRU, 1024L * MB);
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 150_000; i++) {
      assertThat(writeNewKey(random.nextInt(i < 75_000 ? 1000 : 3000))).isEqualTo(Verdict.GRANTED);
      cache.advance(i % 100 == 0 ? 1 : 0);
    }
    assertThat(cache.pool.mappedBytes()).isLessThan(36 * MB);
  }

  @Test
  void shiftInValueSizesPinsNoPagesEvenWithoutBackgroundWork() {
    try (TestStore roomy = new TestStore(1)) {
      roomy.use(EvictionPolicy.ALLKEYS_RANDOM, 24 * MB);
      for (int length : new int[] {300, 1000, 3000}) {
        for (int i = 0; i < 30 * MB / length; i++) {
          roomy.write(length + ":" + i, length, NO_DEADLINE);
        }
        assertThat(roomy.store.usedBytes()).isGreaterThan(23 * MB);
        assertThat(roomy.pool.mappedBytes()).isLessThanOrEqualTo(36 * MB);
      }
    }
  }
}
