package dev.ebb.replication;

import static dev.ebb.testing.Replies.assertError;
import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.status;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ReplicaExpiryTest extends Pair {
  @Test
  void aLapsedKeyIsAbsentOnEveryReadPathThoughTheDelIsLate() {
    primary.send(
        "FLUSHALL;SET string v PX 100;RPUSH list string;PEXPIRE list 100;HSETEX hash PX 100 FIELDS 1 f v;SELECT 1;RPUSH ids a;SET weight-a 1 PX 100;HSET mixed kept 1;HSETEX mixed PX 100 FIELDS 1 gone 1");
    replica.deaf = true;
    cluster.pass(Duration.ofMillis(101));

    assertThat(
            replica.send(
                "GET string;EXISTS string list hash;TTL string;TYPE list;KEYS *;SCAN 0;RANDOMKEY;LLEN list;HGET hash f;SORT_RO list ALPHA"))
        .containsExactly(
            null,
            0L,
            -2L,
            status("none"),
            List.of(),
            List.of("0", List.of()),
            null,
            0L,
            null,
            List.of());
    assertThat(replica.client.run("EVAL", "return redis.call('exists', 'string')", 0))
        .isEqualTo(0L);
    assertThat(replica.run("DBSIZE")).isEqualTo(3L);
    assertThat(replica.send("SELECT 1;HKEYS mixed;HLEN mixed;SORT_RO ids BY nosort GET weight-*"))
        .containsExactly(OK, List.of("kept"), 1L, Collections.singletonList(null));

    replica.deaf = false;
    assertThat(replica.send("SELECT 0")).containsExactly(OK);
    assertThat(replica.run("DBSIZE")).isEqualTo(0L);
    assertThat(replica.info("expired_keys")).isEqualTo("0");
  }

  @Test
  void lateCommandsOfThePrimarySeeTheKeyThatHasLapsed() {
    primary.send("SET persisted 1 PX 100;SET extended 1 PX 100;HSETEX hash PX 100 FIELDS 1 f 1");
    replica.deaf = true;
    primary.send(
        "PERSIST persisted;INCR extended;PEXPIRE extended 9000;HINCRBY hash f 1;HPERSIST hash FIELDS 1 f");
    cluster.pass(seconds(1));
    replica.deaf = false;
    cluster.settle();

    assertThat(replica.send("GET persisted;GET extended;HGET hash f"))
        .containsExactly("1", "2", "2");
    replica.run("REPLICAOF NO ONE");
    cluster.pass(Duration.ofMillis(8001));
    assertThat(replica.info("expired_keys")).isEqualTo("1");
  }

  @Test
  void aPromotedReplicaWorksOffWhatIsOverdue() {
    primary.send("SET a 1 PX 100;HSET hash kept 1;HSETEX hash PX 100 FIELDS 1 gone 1");
    primary.stop();
    cluster.pass(seconds(1));
    assertThat(replica.run("DBSIZE")).isEqualTo(3L);

    replica.run("REPLICAOF NO ONE");

    assertThat(replica.info("expired_keys")).isEqualTo("1");
    assertThat(replica.info("expired_subkeys")).isEqualTo("1");
  }

  @Test
  void aWritableReplicaExpiresOnlyTheKeysThatItWasGiven() {
    assertError(replica.run("SET own 1"), "READONLY");
    replica.send("CONFIG SET replica-read-only no;SET own 1 PX 100;SET shared 1 PX 100");
    primary.send("SET theirs 1 PX 100;SET shared 1 PX 100");
    primary.stop();

    cluster.pass(seconds(1));

    assertThat(replica.info("expired_keys")).isEqualTo("1");
    assertThat(replica.run("DBSIZE")).isEqualTo(3L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"allkeys-lru", "volatile-ttl", "volatile-random"})
  void aReplicaEvictsOnlyIfItIsToldTo(String policy) {
    replica.send("CONFIG SET maxmemory 600kb maxmemory-policy " + policy);
    for (int i = 0; i < 1000; i++) {
      primary.run("SET key" + i + " " + "x".repeat(1000) + " PX " + (i % 2 == 0 ? 100 : 100_000));
    }
    assertThat(replica.run("DBSIZE")).isEqualTo(1001L);
    primary.stop();
    cluster.pass(seconds(1));

    replica.run("CONFIG SET replica-ignore-maxmemory no");

    assertThat((Long) replica.run("DBSIZE")).isBetween(300L, 600L);
  }

  @Test
  void aMassExpiryKeepsToThePaceOfAReplica() {
    for (int batch = 0; batch < 100; batch++) {
      int first = batch * 1000;
      primary.send(
          IntStream.range(first, first + 1000)
              .mapToObj(i -> "SET key" + i + " v PX 100")
              .collect(Collectors.joining(";")));
    }
    primary.client.run(
        "CONFIG",
        "SET",
        "repl-backlog-size",
        "16kb",
        "client-output-buffer-limit",
        "replica 256kb 0 0");
    primary.clock.chargePerReading(Duration.ofNanos(50_000));

    cluster.pass(seconds(1));

    assertThat(replica.run("DBSIZE")).isEqualTo(1L);
    assertThat(primary.info("sync_full")).isEqualTo("1");
  }

  @Test
  void aWriteThatGivesNoDeadlineLeavesTheKeyToThePrimary() {
    primary.run("SET counter 1 PX 100");
    replica.send("CONFIG SET replica-read-only no;INCR counter");
    primary.stop();

    cluster.pass(seconds(1));

    assertThat(replica.info("expired_keys")).isEqualTo("0");
  }

  @Test
  void thePrimarysLateDeletionDoesNotAbortWhoWatchedTheLapsedKey() {
    primary.run("SET k 1 PX 100");
    replica.clock.advance(seconds(1));
    replica.run("WATCH k");

    cluster.pass(seconds(1));

    assertThat(replica.send("MULTI;DBSIZE;EXEC")).endsWith(List.of(1L));
  }
}
