package dev.ebb.store.table;

import static dev.ebb.store.Fixtures.repeatWhile;
import static dev.ebb.store.Fixtures.tidy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.HashSlots;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The table of a cluster's node. */
class SlottedTableTest extends TableFixture {
  private static final int HUGE = 9_000;

  SlottedTableTest() {
    super(true);
  }

  private static long inSlot(int slot, long bits) {
    return HashSlots.firstHash(slot) | bits >>> HashSlots.BITS;
  }

  private void fill(int count, LongUnaryOperator spread) {
    random.longs(count).map(spread).forEach(this::insert);
  }

  private void assertKnowsSlotSizes() {
    int[] sizes = new int[HashSlots.COUNT];
    live.forEach(record -> sizes[HashSlots.inHash(hashOf(record))]++);
    assertThat(IntStream.range(0, sizes.length).map(table::sizeOfSlot).toArray()).isEqualTo(sizes);
  }

  @AfterEach
  void releaseFreesAllMemory() {
    try (pool) {
      repeatWhile(table::releaseSome);
      assertThat(table.size()).isZero();
      assertThat(meter.bytes()).isZero();
    }
  }

  static Stream<Named<LongUnaryOperator>> spreads() {
    return Stream.of(
        Named.of("even", bits -> bits),
        Named.of("in the first slot", bits -> inSlot(0, bits)),
        Named.of("in the last slot", bits -> inSlot(HashSlots.COUNT - 1, bits)),
        Named.of("half in one slot", bits -> (bits & 1) == 0 ? bits : inSlot(HUGE, bits)),
        Named.of("in a few slots", bits -> inSlot((int) (bits & 15) * 1023, bits)),
        // Such segments come about in a slot of a hundred million keys.
        Named.of("in segments finer than a cursor", bits -> inSlot(HUGE, bits >>> 15)));
  }

  @ParameterizedTest
  @MethodSource("spreads")
  void matchesAModelWhileGrowingAndShrinking(LongUnaryOperator spread) {
    for (int step = 1; step <= 40_000; step++) {
      int choice = random.nextInt(10);
      if (live.isEmpty() || choice < (step < 20_000 ? 8 : 1)) {
        insert(spread.applyAsLong(random.nextLong()));
      } else if (choice == 9) {
        moveAny();
      } else {
        assertThat(find(removeAny())).isEqualTo(Memory.NONE);
      }
      if (step % 10_000 == 0) {
        tidy(pool);
        assertMatchesModel();
        assertKnowsSlotSizes();
      }
    }
    while (!live.isEmpty()) {
      removeAny();
    }
    assertThat(meter.bytes()).isZero();
  }

  @ParameterizedTest
  @MethodSource("spreads")
  void aScanUnderChangeMeetsOnceEachKeyThatStays(LongUnaryOperator spread) {
    fill(10_000, spread);
    Set<Long> staying = new HashSet<>(live);
    Longs met = new Longs();
    long cursor = 0;
    int steps = 0;
    do {
      cursor = table.scan(cursor, 1 + random.nextInt(200), met);
      boolean grows = steps++ % 40 < 20;
      for (int i = 0; i < 200; i++) {
        if (grows) {
          insert(spread.applyAsLong(random.nextLong()));
        } else {
          staying.remove(removeAny());
        }
      }
    } while (cursor != 0);

    Set<Long> distinct = new HashSet<>(listOf(met));
    assertThat(distinct).hasSize(met.size());
    assertThat(staying).isNotEmpty().allMatch(distinct::contains);
  }

  @ParameterizedTest
  @MethodSource("spreads")
  void aSlotsKeysComeFirstFromItsCursor(LongUnaryOperator spread) {
    fill(5_000, spread);
    for (long record : live.subList(0, 20)) {
      int slot = HashSlots.inHash(hashOf(record));
      Longs found = new Longs();
      table.scan(KeyTable.cursorOf(HashSlots.firstHash(slot)), table.sizeOfSlot(slot), found);

      assertThat(listOf(found).subList(0, table.sizeOfSlot(slot)))
          .contains(record)
          .allMatch(each -> HashSlots.inHash(hashOf(each)) == slot);
    }
  }

  @ParameterizedTest
  @MethodSource("spreads")
  void aBucketIsCollectedWholeAfterTheTableHasGrown(LongUnaryOperator spread) {
    fill(1_000, spread);
    Buckets buckets = table.buckets();
    fill(10_000, spread);

    Map<Integer, List<Long>> members =
        live.stream().collect(Collectors.groupingBy(record -> buckets.of(hashOf(record))));
    members.forEach(
        (bucket, records) -> {
          long hash = hashOf(records.get(0));
          Longs found = new Longs();
          table.collectAll(hash, buckets.prefixBits(hash), found);
          assertThat(bucket).isBetween(0, buckets.count() - 1);
          assertThat(
                  listOf(found).stream()
                      .filter(record -> buckets.of(hashOf(record)) == bucket)
                      .toList())
              .containsExactlyInAnyOrderElementsOf(records);
        });
  }

  private void fillOneHugeSlotAmongSmallOnes() {
    fill(10_000, bits -> inSlot(HUGE, bits));
    fill(5_000, bits -> inSlot((int) (bits & 255), bits));
    fill(5_000, bits -> bits | Long.MIN_VALUE >>> 1);
  }

  @Test
  void bucketsStaySmallInAHugeSlot() {
    fillOneHugeSlotAmongSmallOnes();
    Buckets buckets = table.buckets();
    int[] sizes = new int[buckets.count()];
    live.forEach(record -> sizes[buckets.of(hashOf(record))]++);

    assertThat(Arrays.stream(sizes).max().orElseThrow()).isLessThan(20);
    assertThat(buckets.count()).isLessThan(HashSlots.COUNT + live.size() / 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 5, 16, 64})
  void drawsFavourNeitherAHugeSlotNorSmallOnes(int sampleSize) {
    fillOneHugeSlotAmongSmallOnes();
    Longs drawn = new Longs();
    while (drawn.size() < 200_000) {
      if (sampleSize == 0) {
        drawn.add(table.randomRecord(random));
      } else {
        table.sample(random, sampleSize, drawn);
      }
    }

    // The records were made in order, so each quarter of them has slots of one size.
    int[] byQuarter = new int[4];
    listOf(drawn).forEach(record -> byQuarter[indexOf(record) / 5_000]++);
    for (int count : byQuarter) {
      assertThat(count).as(Arrays.toString(byQuarter)).isBetween(45_000, 55_000);
    }
    assertThat(new HashSet<>(listOf(drawn))).hasSizeGreaterThan(live.size() * 98 / 100);
  }

  @Test
  void aSampleOfASmallTableHasAllOfIt() {
    fill(5, bits -> bits);
    Longs drawn = new Longs();
    table.sample(random, 16, drawn);

    assertThat(listOf(drawn)).containsExactlyInAnyOrderElementsOf(live);
  }

  @Test
  void prefetchingPassesOverEmptySlots() {
    fill(100, bits -> inSlot(HUGE, bits));
    Longs wanted = new Longs();
    wanted.add(inSlot(1, 0));
    wanted.add(hashOf(live.get(0)));

    assertThat(table.prefetch(wanted, Long.SIZE)).isEqualTo(1);
    assertThat(table.find(wanted.get(0), keyOf(live.get(0)))).isEqualTo(Memory.NONE);
    assertThat(find(live.get(0))).isEqualTo(live.get(0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTableThatMixesTheSlotsHoldsThemAll(boolean inOneSlot) {
    table = KeyTable.ignoringSlots(space);
    fill(10_000, bits -> inOneSlot ? inSlot(HUGE, bits) : bits);
    assertMatchesModel();
    for (int i = 0; i < 9_000; i++) {
      removeAny();
    }
    assertMatchesModel();
  }
}
