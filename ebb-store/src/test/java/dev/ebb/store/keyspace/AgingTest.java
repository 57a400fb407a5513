package dev.ebb.store.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.TestStore;
import dev.ebb.store.eviction.EvictionPolicy;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class AgingTest {
  private static final long DAY = Duration.ofDays(1).toMillis();

  @ParameterizedTest
  @ValueSource(ints = {1, 30, 200})
  void theColdestKeyNeverLooksNew(int daysAtATime) {
    try (TestStore cache = new TestStore(1)) {
      cache.use(EvictionPolicy.ALLKEYS_LRU, 1 << 20);
      cache.fill("cold", 500, Entry.NO_DEADLINE);
      cache.set("warm", 1, Entry.NO_DEADLINE);

      for (int day = daysAtATime; day <= 400; day += daysAtATime) {
        cache.advance(daysAtATime * DAY);
        cache.settle();
        cache.entry("warm").touch();
        cache.advance(1_000);

        assertThat(cache.entry("cold7").idleMillis())
            .isGreaterThanOrEqualTo(Math.min(day, 45) * DAY);
        assertThat(cache.entry("warm").idleMillis()).isBetween(998L, 1_002L);
      }
    }
  }
}
