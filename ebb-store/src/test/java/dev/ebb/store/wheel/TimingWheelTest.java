package dev.ebb.store.wheel;

import static dev.ebb.store.Fixtures.anyMagnitude;
import static dev.ebb.store.Fixtures.newPool;
import static dev.ebb.store.Fixtures.repeatWhile;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.TestStore;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.memory.SharedHeap;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimingWheelTest {
  private static final long HIGHEST_ENTRY = (1L << TimingWheel.ENTRY_BITS) - 1;

  private final PagePool pool = newPool();
  private final Meter meter = new Meter();
  private long now = TestStore.START_MILLIS;
  private final TimingWheel wheel = new TimingWheel(new SharedHeap(pool, meter), now);
  private final Map<Long, Long> deadlines = new HashMap<>();
  private final PriorityQueue<Long> pending = new PriorityQueue<>();
  private long nextEntry = HIGHEST_ENTRY;
  private int handedBack;

  @AfterEach
  void memoryReturnsToZero() {
    try (pool) {
      repeatWhile(wheel::releaseSome);
      assertThat(meter.bytes()).isZero();
      assertThat(pool.pagedBytes()).isZero();
    }
  }

  private void add(long deadline) {
    deadlines.put(nextEntry, deadline);
    pending.add(deadline);
    wheel.add(nextEntry--, deadline);
  }

  /** Moves the clock, and checks that exactly the entries whose deadline has passed come due. */
  private void advanceTo(long millis, boolean onlyIfMaybeDue) {
    now = millis;
    wheel.advanceTo(now);
    int due = 0;
    for (; !pending.isEmpty() && pending.peek() < now; due++) {
      pending.remove();
    }
    assertThat(wheel.backlog()).isGreaterThanOrEqualTo(due);
    Longs taken = new Longs();
    do {
      taken.clear();
      wheel.takeHandedBack(onlyIfMaybeDue, 7, taken);
      for (int i = 0; i < taken.size(); i++, handedBack++) {
        long deadline = deadlines.get(taken.get(i));
        if (deadline < now) {
          deadlines.remove(taken.get(i));
        } else {
          wheel.add(taken.get(i), deadline);
        }
      }
    } while (taken.size() > 0);
    assertThat(wheel.size()).isEqualTo(deadlines.size()).isEqualTo(pending.size());
  }

  private void sweep(int limit) {
    Longs taken = new Longs();
    wheel.takeForSweep(limit, taken);
    for (int i = 0; i < taken.size(); i++) {
      wheel.add(taken.get(i), deadlines.get(taken.get(i)));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "2, 12", "3, 24", "4, 36"})
  void noEntryIsLateWhateverTheClockDoes(long seed, int stepBits) {
    SplittableRandom random = new SplittableRandom(seed);
    for (int step = 0; step < 15_000; step++) {
      add(now - 2 + anyMagnitude(random, random.nextInt(20) == 0 ? 62 : stepBits + 12));
      sweep(random.nextInt(1, 4));
      long stride = anyMagnitude(random, stepBits);
      advanceTo(random.nextInt(8) == 0 ? now - stride : now + stride, random.nextBoolean());
      if (!pending.isEmpty()) {
        assertThat(wheel.nextEventMillis() - 1).isLessThanOrEqualTo(pending.peek());
      }
    }
  }

  @Test
  void sleeperWakesOnTimeAndOnlyOncePerLevel() {
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < 3000; i++) {
      add(now + anyMagnitude(random, 62));
    }
    while (!pending.isEmpty()) {
      assertThat(wheel.nextEventMillis()).isBetween(now + 1, pending.peek() + 1);
      advanceTo(wheel.nextEventMillis(), false);
    }
    assertThat(handedBack).isLessThan(3000 * 6);
    assertThat(wheel.nextEventMillis()).isEqualTo(TimingWheel.NEVER);
    assertThat(meter.bytes()).isZero();
  }

  @Test
  void entryFiledInAnOccupiedSlotAfterAStepBackIsOnTime() {
    add(now + 10);
    advanceTo(now - ListEnds.GROUP, false);
    add(now + 10);

    advanceTo(now + 11, false);

    assertThat(wheel.size()).isOne();
  }

  @Test
  void furthestDeadlinesAreKeptAndCauseNoWork() {
    add(Long.MAX_VALUE);
    add(Long.MAX_VALUE - 1);

    advanceTo(now + (1L << 50), false);

    assertThat(handedBack).isZero();
    assertThat(wheel.nextEventMillis()).isEqualTo(TimingWheel.NEVER);
  }

  @Test
  void coarseSlotComesBackLongBeforeItIsDue() {
    long deadline = now + 3_600_000;
    add(deadline);

    assertThat(deadline - wheel.nextEventMillis()).isGreaterThan(200_000);
    advanceTo(wheel.nextEventMillis(), true);
    assertThat(handedBack).isZero();
    assertThat(wheel.backlog()).isZero();
    advanceTo(now, false);
    assertThat(handedBack).isOne();
  }

  @Test
  void takesSixBytesAnEntry() {
    for (int i = 0; i < 200_000; i++) {
      wheel.add(i, now + 60_000 + i / 10);
    }
    assertThat(meter.bytes()).isLessThan(61 * 20_000);
  }

  @Test
  void drawsEvenlyFromFullAndNearlyEmptyCells() {
    for (int entry = 0; entry < 100; entry++) {
      wheel.add(entry, now + Math.max(entry, 50));
    }
    SplittableRandom random = new SplittableRandom(1);
    int[] draws = new int[100];
    for (int i = 0; i < 40_000; i++) {
      draws[(int) wheel.randomEntry(random)]++;
    }
    assertThat(Arrays.stream(draws)).allMatch(count -> count > 300 && count < 500);
  }
}
