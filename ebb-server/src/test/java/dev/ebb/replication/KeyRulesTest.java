package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.differential.Workload;
import dev.ebb.testing.Replies;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class KeyRulesTest extends Pair {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aReplicaWithOtherRulesStaysEqualUnderAnyCommands(long seed) {
    primary.run("EBB.RULE SET *[a-c] default-ttl 200ms jitter 50% sliding 300ms feed out 50");
    primary.run("EBB.RULE SET * max-ttl 250ms jitter 20% feed out 50");
    replica.run("EBB.RULE SET * max-ttl 1ms sliding 1ms feed elsewhere 5");
    primary.run("FLUSHALL");
    Workload workload = new Workload(seed);

    for (int round = 0; round < 40; round++) {
      for (int i = 0; i < 100; i++) {
        workload.next().forEach(request -> primary.client.run(request.toArray()));
        cluster.moveClocks(Duration.ofMillis(i % 3));
      }
      cluster.settle();
      primary.run("CLIENT PAUSE 1000 WRITE");
      assertAllEqual();
      primary.run("CLIENT UNPAUSE");
    }

    assertThat(Long.parseLong(primary.info("feed_entries"))).isGreaterThan(20);
    assertThat(replica.info("feed_entries")).isEqualTo("0");
    assertThat(replica.info("total_error_replies")).isEqualTo("0");
  }

  @Test
  void onlyAnAccessOnThePrimarySlides() {
    List.of(primary, replica).forEach(node -> node.run("EBB.RULE SET k sliding 1m"));
    primary.run("SET k v EX 5");

    assertThat(replica.send("GET k;TTL k")).containsExactly("v", 5L);
    primary.run("GET k");
    assertThat(replica.run("TTL k")).isEqualTo(60L);
  }

  @Test
  void aPromotedReplicaFeedsWhatItsPrimaryHadNot() {
    List.of(primary, replica).forEach(node -> node.run("EBB.RULE SET k* feed out 10"));
    primary.send("SET k1 v EX 1;SET k2 v EX 3");
    cluster.pass(seconds(2));
    assertThat(Replies.map(replica.run("EBB.WHY k1")))
        .containsEntry("reason", "removed-by-primary");

    primary.stop();
    cluster.pass(seconds(2));
    assertThat(replica.run("XLEN out")).isEqualTo(1L);
    replica.run("REPLICAOF NO ONE");

    assertThat(replica.run("XLEN out")).isEqualTo(2L);
  }
}
