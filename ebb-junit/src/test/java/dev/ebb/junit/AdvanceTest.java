package dev.ebb.junit;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.Socket;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;

@EbbTest("notify-keyspace-events Exh")
@Timeout(60)
final class AdvanceTest {
  /** Their events pass a subscriber's output limit. */
  private static final int MANY_KEYS = 40_000;

  private Ebb ebb;
  @AutoClose private Jedis jedis;
  @AutoClose private Socket waiter;

  @BeforeEach
  void connect() throws IOException {
    jedis = new Jedis(ebb.uri());
    waiter = new Socket(ebb.uri().getHost(), ebb.port());
  }

  private void send(String command) throws IOException {
    waiter.getOutputStream().write((command + "\r\n").getBytes(US_ASCII));
  }

  /** Never waits, so it shows only what was sent before {@code advance} returned. */
  private String arrived() throws IOException {
    InputStream input = waiter.getInputStream();
    return new String(input.readNBytes(input.available()), US_ASCII);
  }

  @ParameterizedTest
  @ValueSource(strings = {"timer", "sampled", "lazy"})
  void dueKeysAndFieldsAreGoneUntouched(String strategy) {
    jedis.configSet("expire-strategy", strategy);
    jedis.eval("for i = 1, 20000 do redis.call('SET', i, 'value', 'EX', 1 + i % 3600) end");
    jedis.hset("hash", "field", "value");
    jedis.hexpire("hash", 3600, "field");
    jedis.pexpire(key("later"), 3_600_001);

    ebb.advance(ofHours(1));

    assertThat(jedis.dbSize()).isOne();
    assertThat(jedis.pttl("later")).isOne();
    ebb.advance(ofMillis(1));
    assertThat(jedis.dbSize()).isZero();
    jedis.configSet("expire-strategy", "timer");
  }

  private String key(String name) {
    jedis.set(name, "value");
    return name;
  }

  @Test
  void eachMillisecondTakesExactlyItsKeys() {
    for (int millis = 1; millis <= 600; millis++) {
      jedis.pexpire(key("early" + millis), millis);
    }
    for (int left = 599; left >= 0; left--) {
      jedis.pexpire(key("just set"), 1);
      ebb.advance(ofMillis(1));
      assertThat(jedis.dbSize()).isEqualTo(left);
    }
  }

  @RepeatedTest(20)
  void eventsHaveBeenSent() throws IOException {
    jedis.expire(key("session"), 3600);
    jedis.hset("hash", "field", "value");
    jedis.hexpire("hash", 60, "field");
    send("PSUBSCRIBE __keyevent@0__:*");

    ebb.advance(ofHours(1));

    assertThat(arrived()).contains(":expired\r\n$7\r\nsession", ":hexpired\r\n$4\r\nhash");
  }

  private void subscribeToManyKeys() throws IOException {
    jedis.eval(
        "for i = 1, %d do redis.call('SET', string.rep('k', 1000) .. i, 'v', 'EX', 60) end"
            .formatted(MANY_KEYS));
    send("SUBSCRIBE __keyevent@0__:expired");
  }

  @Test
  void aSubscriberThatDoesNotReadIsNotWaitedFor() throws IOException {
    subscribeToManyKeys();

    ebb.advance(ofHours(1));

    assertThat(jedis.dbSize()).isZero();
  }

  @Test
  void aSubscriberThatReadsGetsMoreEventsThanItsOutputLimitHolds() throws Exception {
    subscribeToManyKeys();
    var lines = new BufferedReader(new InputStreamReader(waiter.getInputStream(), US_ASCII));
    var events =
        CompletableFuture.supplyAsync(
            () -> lines.lines().filter(line -> line.startsWith("kkk")).limit(MANY_KEYS).count());

    ebb.advance(ofHours(1));

    assertThat(jedis.dbSize()).isZero();
    assertThat(events.get()).isEqualTo(MANY_KEYS);
  }

  @RepeatedTest(20)
  void aBlockedCommandHasTimedOut() throws IOException {
    send("BLPOP queue 7200");

    ebb.advance(ofHours(1));
    assertThat(arrived()).isEmpty();

    ebb.advance(ofHours(1));
    assertThat(arrived()).isEqualTo("*-1\r\n");
  }

  @Test
  void aPauseEndsAndReleasesItsKeys() {
    jedis.expire(key("session"), 60);
    jedis.clientPause(3_600_000);

    ebb.advance(ofHours(1));

    assertThat(jedis.dbSize()).isZero();
  }

  @RepeatedTest(5)
  void eachTestStartsEmptyAndAtTheRealTime() {
    Instant start = ebb.clock().instant();
    assertThat(jedis.dbSize()).isZero();
    assertThat(start).isBeforeOrEqualTo(Instant.now());
    key("left behind");

    ebb.advance(ofDays(36_500));

    assertThat(ebb.clock().instant()).isEqualTo(start.plus(ofDays(36_500)));
    assertThat(jedis.time().get(0)).isEqualTo("" + ebb.clock().instant().getEpochSecond());
    jedis.clientPause(3_600_000);
  }

  @Test
  void timeGoesNeitherBackNorTooFar() {
    Instant start = ebb.clock().instant();
    assertThatIllegalArgumentException().isThrownBy(() -> ebb.advance(ofMillis(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> ebb.advance(ofDays(36_501)));
    assertThat(ebb.clock().instant()).isEqualTo(start);
  }
}
