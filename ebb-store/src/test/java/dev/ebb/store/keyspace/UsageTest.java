package dev.ebb.store.keyspace;

import static dev.ebb.store.keyspace.Entry.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ebb.store.TestStore;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.eviction.EvictionPolicy;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
  private static final long MINUTE = 60_000;

  @AutoClose private final TestStore cache = new TestStore(1);

  private Entry newKey(EvictionPolicy policy, String key, int uses) {
    cache.use(policy, 0);
    cache.set(key, 1, NO_DEADLINE);
    Entry entry = cache.entry(key);
    for (int i = 0; i < uses; i++) {
      entry.touch();
    }
    return entry;
  }

  @Test
  void idleTimeRunsFromTheLastUseAndIgnoresAStepBack() {
    Entry entry = newKey(EvictionPolicy.ALLKEYS_LRU, "key", 0);
    for (int idle = 1000; idle < 1008; idle++) {
      cache.advance(idle);
      cache.advance(-MINUTE);
      assertThat(entry.idleMillis()).isBetween((long) idle, idle + 2L);
      entry.touch();
    }
  }

  @Test
  void underLrmOnlyChangesCount() {
    Entry entry = newKey(EvictionPolicy.ALLKEYS_LRM, "key", 0);
    cache.advance(4000);
    entry.touch();
    assertThat(entry.idleMillis()).isEqualTo(4000);

    entry.writeString(1, Bytes.ofLatin1("x"));
    assertThat(entry.idleMillis()).isZero();
  }

  @Test
  void historySurvivesResizingAndRenaming() {
    cache.keyspace.usage().tuneFrequency(0, 1);
    Entry entry = newKey(EvictionPolicy.ALLKEYS_LFU, "key", 20);

    entry.writeString(500, Bytes.ofLatin1("x"));
    entry.moveTo(cache.entry("renamed"));

    assertThat(cache.entry("renamed").frequency()).isEqualTo(25);
  }

  /** Reaching 5 + n takes about n + factor * n * (n - 1) / 2 uses. */
  @ParameterizedTest
  @CsvSource({
    "10, 0, 5",
    "0, 100, 105",
    "0, 1000, 255",
    "1, 1000, 49",
    "10, 1000, 19.5",
    "100, 10000, 19.5"
  })
  void counterRisesEverMoreSlowly(int logFactor, int uses, double expected) {
    cache.keyspace.usage().tuneFrequency(logFactor, 1);
    double mean =
        IntStream.range(0, 100)
            .map(i -> newKey(EvictionPolicy.ALLKEYS_LFU, "k" + i, uses).frequency())
            .average()
            .orElseThrow();

    assertThat(mean).isCloseTo(expected, within(1.0));
  }

  @ParameterizedTest
  @CsvSource({"1, 0, 25", "1, 7, 18", "3, 7, 23", "0, 7, 25", "1, 1000, 0"})
  void counterFallsByOneForEachIdlePeriod(int decayMinutes, int idleMinutes, int expected) {
    cache.keyspace.usage().tuneFrequency(0, decayMinutes);
    Entry entry = newKey(EvictionPolicy.ALLKEYS_LFU, "key", 20);

    cache.advance(idleMinutes * MINUTE + 2000);

    assertThat(entry.frequency()).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(longs = {100, 30_000})
  void counterFallsOnceAMinuteEvenWhileTheKeyIsInUse(long intervalMillis) {
    cache.keyspace.usage().tuneFrequency(0, 1);
    Entry entry = newKey(EvictionPolicy.ALLKEYS_LFU, "key", 95);
    cache.keyspace.usage().tuneFrequency(Integer.MAX_VALUE, 1);

    for (long passed = 0; passed < 10 * MINUTE + 2000; passed += intervalMillis) {
      cache.advance(intervalMillis);
      entry.touch();
    }

    assertThat(entry.frequency()).isEqualTo(90);
  }

  @Test
  void wordsOfAnEarlierPolicyStillMakeSense() {
    Entry recent = newKey(EvictionPolicy.ALLKEYS_LRU, "recent", 3);
    Entry counted = newKey(EvictionPolicy.ALLKEYS_LFU, "counted", 3);
    cache.advance(5000);
    assertThat(recent.frequency()).isEqualTo(5);

    cache.use(EvictionPolicy.ALLKEYS_LRU, 0);
    assertThat(counted.idleMillis()).isEqualTo(5000);
  }
}
