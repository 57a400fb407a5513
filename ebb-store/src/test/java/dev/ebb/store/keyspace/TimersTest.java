package dev.ebb.store.keyspace;

import static dev.ebb.store.Fixtures.anyMagnitude;
import static dev.ebb.store.keyspace.Entry.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.TestStore;
import dev.ebb.store.TestStore.Removal;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.expiry.ExpireStrategy;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimersTest {
  private static final long HOUR = 3_600_000;

  @AutoClose private final TestStore cache = new TestStore(1);
  private final SplittableRandom random = new SplittableRandom(1);

  @ParameterizedTest
  @CsvSource({"1, 1", "2, 10", "3, 30"})
  void keysGoAtTheFirstTickPastTheirDeadline(long seed, int stepBits) {
    SplittableRandom choices = new SplittableRandom(seed);
    Map<String, Long> deadlines = new HashMap<>();
    int expiries = 0;
    for (int step = 0; step < 20_000; step++) {
      String key = "k" + choices.nextInt(300);
      int choice = choices.nextInt(10);
      if (choice < 7) {
        long deadline =
            choice == 0 ? Long.MAX_VALUE : cache.now() + anyMagnitude(choices, stepBits + 12);
        cache.set(key, choices.nextInt(20), deadline);
        deadlines.put(key, deadline);
      } else if (deadlines.remove(key) != null) {
        if (choice == 7) {
          cache.entry(key).setDeadline(NO_DEADLINE);
        } else {
          cache.entry(key).delete();
        }
      }
      cache.advance(anyMagnitude(choices, stepBits) * (choices.nextInt(8) == 0 ? -1 : 1));
      if (cache.store.expirer().nextEventMillis() <= cache.now()) {
        cache.settle();
      }

      for (Removal removal : cache.expired) {
        assertThat(removal.lagMillis())
            .isPositive()
            .isEqualTo(cache.now() - deadlines.remove(removal.key()));
        expiries++;
      }
      cache.expired.clear();
      assertThat(deadlines.values().stream().anyMatch(deadline -> deadline < cache.now()))
          .isFalse();
      assertThat(cache.timers().keys()).isEqualTo(deadlines.size());
    }
    assertThat(expiries).isGreaterThan(1000);
  }

  @Test
  void laterDeadlineAddsNoEntry() {
    for (int i = 0; i < 1000; i++) {
      cache.set("session", 32, cache.now() + 100);
      cache.advance(50);
      cache.settle();
      assertThat(cache.timers().entries()).isOne();
    }
    assertThat(cache.expired).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 100, 5000})
  void writersAloneKeepStaleEntriesBounded(int keys) {
    long mostEntries = 0;
    for (int step = 0; step < 100_000; step++) {
      String key = "k" + random.nextInt(keys);
      Entry entry = cache.entry(key);
      if (entry.exists() && random.nextBoolean()) {
        entry.delete();
      }
      cache.set(
          key, 8, cache.now() + HOUR + (random.nextBoolean() ? -step : anyMagnitude(random, 40)));
      mostEntries = Math.max(mostEntries, cache.timers().entries());
    }
    assertThat(mostEntries).isLessThan(keys * 5L / 2 + 100);

    cache.settle();
    assertThat(cache.timers().entries()).isLessThanOrEqualTo(keys * 3L / 2 + Math.min(keys, 32));
  }

  @Test
  void deletedKeysLeaveNothingInTheWheel() {
    cache.fill("k", 10_000, cache.now() + HOUR);
    for (int i = 0; i < 10_000; i++) {
      cache.entry("k" + i).delete();
    }
    cache.settle();
    cache.assertHoldsNoMemory();
  }

  @Test
  void fewKeysWithADeadlineAreFoundAmongManyWithout() {
    cache.fill("lasting", 200_000, NO_DEADLINE);
    cache.fill("brief", 1000, cache.now() + HOUR);
    cache.use(ExpireStrategy.LAZY);
    assertThat(cache.timers().averageTtlMillis()).isEqualTo(HOUR);
    cache.advance(HOUR + 1);

    for (int draw = 0; draw < 1000; draw++) {
      assertThat(cache.timers().expireRandomKey()).isTrue();
    }
    assertThat(cache.size()).isEqualTo(200_000);
  }

  @Test
  void keysWhoseHashesStartAlikeBothExpireOnTime() {
    // A small table tells keys apart by the top 25 bits, so an entry finds both of these.
    Map<Long, String> byTopBits = new HashMap<>();
    String first = null;
    String second = null;
    for (int i = 0; first == null; i++) {
      second = "k" + i;
      first = byTopBits.put(cache.keyspace.hash(Bytes.ofLatin1(second)) >>> 39, second);
    }
    for (int round = 0; round < 200; round++) {
      cache.set(first, 1, cache.now() + 1 + round % 2 * 2L);
      cache.set(second, 1, cache.now() + 2);
      for (int tick = 0; tick < 4; tick++) {
        cache.advance(1);
        cache.settle();
      }
    }
    assertThat(cache.expired).hasSize(400).allMatch(removal -> removal.lagMillis() == 1);
  }
}
