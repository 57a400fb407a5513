package dev.ebb.junit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

@EbbTest(keepKeys = true, runningClock = true)
@Timeout(60)
final class OptionsTest {
  private Ebb ebb;
  @AutoClose private Jedis jedis;

  @BeforeAll
  static void fill(Ebb ebb) {
    try (Jedis jedis = new Jedis(ebb.uri())) {
      jedis.set("fixture", "value", SetParams.setParams().ex(7200));
    }
  }

  @BeforeEach
  void connect() {
    jedis = new Jedis(ebb.uri());
  }

  @RepeatedTest(3)
  void keysStayAndTheClockReturns() {
    assertThat(jedis.ttl("fixture")).isBetween(3601L, 7200L);
    ebb.advance(Duration.ofHours(1));
    assertThat(jedis.ttl("fixture")).isBetween(1L, 3600L);
  }

  @Test
  void aKeyExpiresWhileTheTestSleeps() throws InterruptedException {
    jedis.set("brief", "value", SetParams.setParams().px(20));
    Thread.sleep(50);
    assertThat(jedis.get("brief")).isNull();
  }

  @Test
  void theClockRunsOnFromWhereItWasMoved() {
    ebb.advance(Duration.ofDays(1));
    Instant before = Instant.now();
    assertThat(ebb.clock().instant().minus(Duration.ofDays(1))).isBetween(before, Instant.now());
  }
}
