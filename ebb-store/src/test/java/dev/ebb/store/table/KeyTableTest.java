package dev.ebb.store.table;

import static dev.ebb.store.Fixtures.tidy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.memory.Heap;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyTableTest extends TableFixture {
  private long hashesUntilFault = Long.MAX_VALUE;

  KeyTableTest() {
    super(false);
  }

  @Override
  public long hashOf(long record) {
    if (hashesUntilFault-- == 0) {
      throw new IllegalStateException("planted by a test");
    }
    return super.hashOf(record);
  }

  @AfterEach
  void memoryReturnsToZero() {
    try (pool) {
      assertMatchesModel();
      while (!live.isEmpty()) {
        removeAt(random.nextInt(live.size()));
      }
      assertThat(meter.bytes()).isZero();
      assertThat(pool.pagedBytes()).isZero();
    }
  }

  static Stream<Named<LongUnaryOperator>> spreads() {
    return Stream.of(
        Named.of("even", hash -> hash),
        Named.of("in the lowest 1/1024", hash -> hash >>> 10),
        Named.of("in the highest 1/1024", hash -> ~(hash >>> 10)),
        Named.of("of every magnitude", hash -> hash >>> (hash & 7)),
        Named.of("sharing 2048 values", hash -> hash & (-1L << 53)),
        Named.of("sharing tags", hash -> hash & 0xFFF0_0000_0FFF_FFFFL));
  }

  @ParameterizedTest
  @MethodSource("spreads")
  void matchesAModelWhileGrowingAndShrinking(LongUnaryOperator spread) {
    for (int step = 0; step < 80_000; step++) {
      int choice = random.nextInt(10);
      if (live.isEmpty() || choice < (step / 20_000 % 2 == 0 ? 8 : 1)) {
        insert(spread.applyAsLong(random.nextLong()));
      } else if (choice < 9) {
        assertThat(find(removeAt(random.nextInt(live.size())))).isEqualTo(Memory.NONE);
      } else {
        moveAny();
      }
      if (step % 10_000 == 0) {
        tidy(pool);
        assertMatchesModel();
      }
    }
  }

  @ParameterizedTest
  @MethodSource("spreads")
  void collectsEveryRecordThatSharesTheTopBits(LongUnaryOperator spread) {
    random.longs(20_000).map(spread).forEach(this::insert);
    // With fewer bits than a tag holds, the range covers many tags.
    for (int bits : new int[] {20, 37, 64}) {
      for (long record : live) {
        Longs found = new Longs();
        table.collect(hashOf(record) & (-1L << (64 - bits)), bits, found);
        assertThat(listOf(found).contains(record)).isTrue();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, -1, 0x5555_5555_5555_5555L})
  void keysWithOneHashAreToldApart(long hash) {
    for (int i = 0; i < (hash == -1 ? 16 : 300); i++) {
      insert(hash);
    }
    assertThat(find(newRecord(hash))).isEqualTo(Memory.NONE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void insertsAndDeletesInScanOrderKeepTheTableSmall(boolean ascending) {
    random
        .longs(60_000)
        .sorted()
        .map(hash -> hash ^ (ascending ? Long.MIN_VALUE : Long.MAX_VALUE))
        .forEach(this::insert);
    assertMatchesModel();
    assertThat(meter.bytes()).isLessThan(16L * live.size());

    Collections.reverse(live);
    while (live.size() > 6000) {
      removeAt(live.size() - 1);
    }
    assertThat(meter.bytes()).isLessThan(20L * live.size());
  }

  @Test
  void aSplitThatFailsLeavesTheTableAsItWas() {
    int failures = 0;
    while (live.size() < 20_000) {
      hashesUntilFault = random.nextInt(2_000);
      try {
        insert(random.nextLong());
      } catch (IllegalStateException planted) {
        failures++;
      }
    }
    hashesUntilFault = Long.MAX_VALUE;

    assertThat(failures).isGreaterThan(5);
    assertMatchesModel();
  }

  @Test
  void aPreparedTableHardlyGrowsAndIsAboutAsFullAsAnyOther() {
    int keys = 50_000;
    while (table.prepareFor(keys)) {
      assertMatchesModel();
    }
    long preparedBytes = meter.bytes();
    assertThat(table.prepareFor(10L * keys)).isFalse();

    random.longs(keys).forEach(this::insert);

    assertThat(meter.bytes())
        .isBetween(preparedBytes, preparedBytes * 21 / 20)
        .isLessThan(11L * keys);
  }

  @Test
  void aTableCanBeUsedWhenItIsHalfPrepared() {
    for (int step = 0; step < 5; step++) {
      assertThat(table.prepareFor(10_000)).isTrue();
    }

    random.longs(10_000).forEach(this::insert);

    assertThat(table.prepareFor(10_000)).isFalse();
  }

  @Test
  void segmentThatCannotShrinkIsNotRebuiltAtEveryRemoval() {

    Longs crowded = new Longs();
    for (int i = 0; i < 200; i++) {
      crowded.add(Segment.slot((1 << Segment.TAG_BITS) / 800 * (600 + i), recordAt(i)));
    }
    Heap heap = new Heap(pool, meter, (from, to) -> {});
    int bytes = Segment.bytesFor(crowded, 0, 200);
    long segment = Segment.of(heap.allocate(bytes), bytes, 0, 200);

    assertThat(Segment.slots(segment)).isGreaterThan(3 * 200);
    assertThat(Segment.isSparse(segment, 199)).isFalse();
    assertThat(Segment.isSparse(segment, 149)).isTrue();
    heap.free(Segment.address(segment));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 10, 100})
  void scanMeetsEveryLastingKeyAcrossSplitsAndMerges(int count) {
    int lasting = 1000;
    random.longs(lasting).forEach(this::insert);
    Longs seen = new Longs();
    long cursor = 0;
    int resizes = 0;
    do {
      cursor = table.scan(cursor, count, seen);
      assertThat(cursor).isBetween(0L, 1L << 53);
      if (random.nextInt(150) < count) {
        int size = lasting + (resizes++ % 2 == 0 ? random.nextInt(8000) : 0);
        while (live.size() < size) {
          insert(random.nextLong());
        }
        while (live.size() > size) {
          removeAt(live.size() - 1);
        }
      }
    } while (cursor != 0);

    assertThat(resizes).isGreaterThan(5);
    assertThat(new HashSet<>(listOf(seen)).containsAll(live.subList(0, lasting))).isTrue();
  }

  @Test
  void takesAboutTenBytesAKeyAtEverySize() {
    for (int size = 1; size <= 200_000; size++) {
      insert(random.nextLong());
      if (size >= 10_000 && size % 1000 == 0) {
        assertThat((double) meter.bytes() / size).isLessThan(11.0);
      }
    }
    while (live.size() > 10_000) {
      removeAt(random.nextInt(live.size()));
    }
    assertThat(meter.bytes()).isLessThan(25L * live.size());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 2000})
  void drawsEveryRecordAboutEquallyOften(int size) {
    random.longs(size).forEach(this::insert);
    Map<Long, Integer> draws = new HashMap<>();
    for (int i = 0; i < 100 * size; i++) {
      draws.merge(table.randomRecord(random), 1, Integer::sum);
    }
    assertThat(draws.keySet()).isEqualTo(new HashSet<>(live));
    assertThat(draws.values()).allMatch(count -> count > 50 && count < 160);
  }

  @Test
  void sampleWrapsAroundTheEnd() {
    random.longs(6).forEach(this::insert);
    for (int i = 0; i < 100; i++) {
      Longs sampled = new Longs();
      table.sample(random, 5, sampled);
      assertThat(listOf(sampled)).hasSize(5).doesNotHaveDuplicates().isSubsetOf(live);
    }
  }
}
