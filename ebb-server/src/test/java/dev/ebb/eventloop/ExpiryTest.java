package dev.ebb.eventloop;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.encode;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

final class ExpiryTest {
  private static final String EXPIRED = "__keyevent@0__:expired";

  @AutoClose private final TestServer server = new TestServer("--notify-keyspace-events", "Ex");
  private final TestClient client = server.connect();

  private TestClient subscriber() {
    TestClient subscriber = server.connect();
    subscriber.run("SUBSCRIBE", EXPIRED);
    return subscriber;
  }

  private void fill(int keys, long ttlMillis) {
    StringBuilder pipeline = new StringBuilder();
    for (int i = 0; i < keys; i++) {
      pipeline.append(encode("SET", "key:" + ttlMillis + ":" + i, "v", "PX", ttlMillis));
    }
    client.send(pipeline.toString());
    assertThat(client.replies()).hasSize(keys).containsOnly(OK);
  }

  private long keys() {
    return server.state().store.keyspace().database(0).size();
  }

  @Test
  void aKeyGoesInTheMillisecondAfterItsDeadline() {
    TestClient subscriber = subscriber();
    client.run("SET", "lease", "held", "PX", 7_500);

    server.advance(ofMillis(7_500));
    assertThat(subscriber.replies()).isEmpty();
    server.advance(ofMillis(1));
    assertThat(subscriber.replies()).containsExactly(List.of("message", EXPIRED, "lease"));
    assertThat(server.state().store.usedBytes()).isZero();
    assertThat(server.state().statistics.expiryLagMillis().getMaxValue()).isOne();
  }

  @Test
  void theLoopSleepsUntilTheNearestDeadlineOrHousekeeping() {
    assertThat(server.engine().turn()).isEqualTo(ofMillis(100).toNanos());
    client.run("SET", "lease", "held", "PX", 30);
    assertThat(server.engine().turn()).isEqualTo(ofMillis(31).toNanos());
  }

  @Test
  void clientsAreServedInTheMiddleOfAMassExpiry() {
    fill(50_000, 100);
    server.clock().chargePerReading(ofNanos(10_000));
    server.clock().advance(ofMillis(101));

    assertThat(server.engine().turn()).isZero();
    assertThat((Long) client.run("DBSIZE")).isBetween(45_000L, 49_999L);
    server.advance(ofMillis(0));
    assertThat(keys()).isZero();
  }

  @Test
  void theStrategyChangesWhileRunning() {
    client.run("CONFIG", "SET", "expire-strategy", "lazy");
    fill(1_000, 100);
    server.advance(ofSeconds(60));
    assertThat(keys()).isEqualTo(1_000);
    assertThat(server.state().store.expirer().backlog()).isEqualTo(1_000);

    client.run("CONFIG", "SET", "expire-strategy", "timer");
    server.advance(ofMillis(0));
    assertThat(keys()).isZero();
  }

  @Test
  void samplingRunsHzTimesASecond() {
    client.run("CONFIG", "SET", "expire-strategy", "sampled", "hz", 2);
    fill(1_000, 100);

    server.advance(ofMillis(499));
    assertThat(keys()).isEqualTo(1_000);
    server.advance(ofMillis(1));
    assertThat(keys()).isZero();
  }

  @Test
  void stepsOfTheWallClockStrandNoKey() {
    fill(10, 1_000);
    server.clock().step(ofHours(-1));
    fill(20, 500);

    server.advance(ofMillis(501));
    assertThat(keys()).isEqualTo(10);
    server.clock().step(ofHours(1));
    server.advance(ofMillis(499));
    assertThat(keys()).isEqualTo(10);
    server.advance(ofMillis(1));
    assertThat(keys()).isZero();
  }

  @Test
  void aMassExpiryKeepsPaceWithASlowSubscriber() {
    TestClient subscriber = slowSubscriberAtAMassExpiry();
    for (int rounds = 0; rounds < 1_000 && keys() > 0; rounds++) {
      subscriber.readAtMost(20_000);
      server.advance(ofMillis(100));
    }
    subscriber.readAtMost(Long.MAX_VALUE);
    server.serveClients();

    assertThat(subscriber.isClosed()).isFalse();
    assertThat(subscriber.replies()).hasSize(30_000);
  }

  @Test
  void aSubscriberThatStopsReadingIsWaitedForOnlyBriefly() {
    TestClient subscriber = slowSubscriberAtAMassExpiry();
    assertThat(keys()).isPositive();
    assertThat(client.run("KEYS", "key:100:1")).isEqualTo(List.of());

    server.advance(ofSeconds(1));
    assertThat(keys()).isZero();
    assertThat(subscriber.isClosed()).isTrue();
  }

  private TestClient slowSubscriberAtAMassExpiry() {
    client.run("CONFIG", "SET", "client-output-buffer-limit", "pubsub 500kb 0 0");
    TestClient subscriber = subscriber();
    subscriber.readAtMost(0);
    fill(30_000, 100);
    server.clock().chargePerReading(ofNanos(10_000));
    server.advance(ofMillis(101));
    return subscriber;
  }
}
