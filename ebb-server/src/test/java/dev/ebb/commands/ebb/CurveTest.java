package dev.ebb.commands.ebb;

import static dev.ebb.testing.Replies.assertError;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.ebb.testing.Documents;
import dev.ebb.testing.Replies;
import dev.ebb.testing.ServerFixture;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CurveTest extends ServerFixture {
  private static final int READS = 40_000;
  private static final long LIMIT = 400_000;

  /** Reads skewed keys of many sizes, refills the misses, and returns the hit ratio. */
  private static double cacheAside(TestServer server, TestClient reader, int ttlMillis) {
    SplittableRandom random = new SplittableRandom(7);
    int hits = 0;
    for (int i = 0; i < READS; i++) {
      int key = (int) (20_000 * Math.pow(random.nextDouble(), 4));
      if (reader.run("GET", key) == null) {
        reader.run("SET", key, "v".repeat(20 + key * 7 % 300), "PX", ttlMillis);
      } else {
        hits++;
      }
      server.clock().advance(Duration.ofMillis(1));
    }
    return (double) hits / READS;
  }

  private static Map<Long, Double> curveOf(TestClient asker) {
    Map<Long, Double> curve = new LinkedHashMap<>();
    for (Object pair : Replies.list(asker.run("EBB.CURVE"))) {
      List<Object> point = Replies.list(pair);
      curve.put((Long) point.get(0), Double.valueOf((String) point.get(1)));
    }
    return curve;
  }

  private static TestServer serverOf(long limit, String policy) {
    return new TestServer("--maxmemory", "" + limit, "--maxmemory-policy", policy);
  }

  @ParameterizedTest
  @CsvSource({
    "allkeys-lru, 999999",
    "allkeys-adaptive, 999999",
    "volatile-lfu, 8000",
    "volatile-ttl, 8000",
    "noeviction, 8000"
  })
  void foreseesRealRunsAtOtherSizes(String policy, int ttlMillis) {
    Map<Long, Double> curve;
    try (var live = serverOf(LIMIT, policy)) {
      TestClient reader = live.connect();
      double hitRatio = cacheAside(live, reader, ttlMillis);
      curve = curveOf(reader);
      assertThat(curve.get(LIMIT)).isCloseTo(hitRatio, within(0.002));
    }
    assertThat(curve.keySet())
        .containsExactly(50_000L, 100_000L, 200_000L, LIMIT, 800_000L, 1_600_000L, 3_200_000L);
    for (long limit : List.of(LIMIT / 4, LIMIT * 4)) {
      try (var other = serverOf(limit, policy)) {
        assertThat(curve.get(limit))
            .isCloseTo(cacheAside(other, other.connect(), ttlMillis), within(0.025));
      }
    }
  }

  @Test
  void withoutALimitTheSizesAreThoseOfTheData() {
    send("CONFIG SET maxmemory-policy allkeys-lru");
    double hitRatio = cacheAside(server, client, 999_999);
    long used = info("used_memory");
    Map<Long, Double> curve = curveOf(client);

    assertThat(curve.get(used / 8)).isLessThan(hitRatio - 0.1);
    assertThat(curve.get(8 * used)).isCloseTo(hitRatio, within(0.005));
  }

  @Test
  void afterAChangeOfTheLimitItWaitsUntilItsModelsAreWarm() {
    send("CONFIG SET maxmemory 250000 maxmemory-policy allkeys-lru");
    repeat(10_000, "SET # " + "v".repeat(50));
    send("CONFIG SET maxmemory 260000");
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 1; i <= 60_000; i++) {
      client.run("SET", random.nextInt(10_000), "v".repeat(50), "NX", "GET");
      server.clock().advance(Duration.ofMillis(1));
      if (i == 12_000) {
        assertError(run("EBB.CURVE"), "ERR too little traffic");
      }
    }
    assertThat(curveOf(client).get(2_080_000L)).isGreaterThan(0.97);
  }

  @Test
  void keysThatAreDeletedWhileEvictedAreNoHitsInALargerCache() {
    send("CONFIG SET maxmemory 40000 maxmemory-policy allkeys-lru");
    for (int round = 0; round < 6; round++) {
      repeat(2_000, "GET #;SET # " + "v".repeat(50));
      repeat(2_000, "DEL #");
      pass(1_000);
    }
    assertThat(curveOf(client).values()).containsOnly(0.0);
  }

  @Test
  void aSmallerCacheIsCreditedWithTheCompressionThatItWouldUse() {
    send("CONFIG SET maxmemory 32mb maxmemory-policy allkeys-lru");
    SplittableRandom random = new SplittableRandom(1);
    IntStream.range(0, 10_000).forEach(i -> client.run("SET", i, Documents.orders(random, 1_000)));
    for (int i = 0; i < 60_000; i++) {
      client.run("STRLEN", random.nextInt(10_000));
      server.clock().advance(Duration.ofMillis(1));
    }

    // Plain, 8 MB would hold three quarters of them.
    assertThat(info("used_memory")).isGreaterThan(10_000_000);
    assertThat(curveOf(client).get(8L << 20)).isGreaterThan(0.9);
  }

  @Test
  void saysSoWhenItHasSeenTooLittleOrIsOff() {
    String tooLittle = "ERR too little traffic";
    repeat(9_999, "GET #");
    assertError(run("EBB.CURVE"), tooLittle);
    assertThat(run("GET k;EBB.CURVE")).isInstanceOf(List.class);
    assertError(run("CONFIG RESETSTAT;EBB.CURVE"), tooLittle);
    repeat(10_000, "GET #");
    assertError(run("CONFIG SET maxmemory 1mb;EBB.CURVE"), tooLittle);
    assertError(run("CONFIG SET hit-ratio-curve no;EBB.CURVE"), "ERR hit-ratio-curve is set to no");
  }
}
