package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.differential.Workload;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random work on servers whose clocks disagree, over links that lag and break, with promotions. */
final class SimulationTest {
  private static final int ROUNDS = 4000;

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void allEndEqualAndNoReplicaEverShowsWhatHasLapsed(long seed) {
    var random = new SplittableRandom(seed);
    var workload = new Workload(seed);
    try (Cluster cluster = new Cluster(root)) {
      for (int i = 0; i < 3; i++) {
        cluster
            .add(
                "--maxmemory",
                "300kb",
                "--maxmemory-policy",
                "allkeys-lru",
                "--repl-backlog-size",
                "64kb",
                "--proto-max-bulk-len",
                "1mb")
            .clock
            .step(Duration.ofMillis(random.nextInt(-200, 200)));
      }
      List<Cluster.Node> nodes = new ArrayList<>(cluster.nodes());
      arrange(nodes, random);

      for (int round = 0; round < ROUNDS; round++) {
        workload.next().forEach(request -> nodes.get(0).client.run(request.toArray()));
        if (round % 10 == 0) {
          nodes.get(0).client.run("SETRANGE", "ballast" + round, 20_000, "x");
        }
        cluster.moveClocks(Duration.ofMillis(random.nextInt(10)));
        cluster.step(random.nextInt(4000));
        Cluster.Node replica = nodes.get(1 + random.nextInt(2));
        switch (random.nextInt(400)) {
          case 0 -> replica.cut();
          case 1, 2, 3 -> replica.deaf = !replica.deaf;
          case 4 -> {
            Collections.swap(nodes, 0, nodes.indexOf(replica));
            arrange(nodes, random);
          }
          default -> assertShowsNothingLapsed(replica, random.nextInt(3));
        }
      }

      nodes.forEach(node -> node.deaf = false);
      cluster.pass(Duration.ofSeconds(20));
      assertThat(nodes.get(0).contents()).isNotEmpty();
      for (Cluster.Node node : nodes) {
        assertThat(node.info("replica_last_error")).isNull();
        assertThat(node.info("master_repl_offset"))
            .isEqualTo(nodes.get(0).info("master_repl_offset"));
        assertThat(node.contents()).isEqualTo(nodes.get(0).contents());
      }
      for (String event : List.of("expired_keys", "evicted_keys", "sync_full", "sync_partial_ok")) {
        assertThat(nodes).as(event).anyMatch(node -> !node.info(event).equals("0"));
      }
    }
  }

  /** The first is the primary, and the last follows either of the others. */
  private static void arrange(List<Cluster.Node> nodes, SplittableRandom random) {
    nodes.get(0).client.run("REPLICAOF", "NO", "ONE");
    nodes.get(1).client.run("REPLICAOF", "127.0.0.1", nodes.get(0).port);
    nodes.get(2).client.run("REPLICAOF", "127.0.0.1", nodes.get(random.nextInt(2)).port);
  }

  private static void assertShowsNothingLapsed(Cluster.Node replica, int database) {
    TestClient reader = replica.client;
    reader.run("SELECT", database);
    // One script sees one state, while separate commands would let the stream in between.
    Object lapsed =
        reader.run(
            "EVAL_RO",
            """
        local lapsed, now = {}, tonumber(ARGV[1])
        local function check(name, deadline)
          if deadline ~= -1 and deadline < now then table.insert(lapsed, name) end
        end
        for _, key in ipairs(redis.call('keys', '*')) do
          check(key, redis.call('pexpiretime', key))
          if redis.call('type', key).ok == 'hash' then
            for _, field in ipairs(redis.call('hkeys', key)) do
              check(field, redis.call('hpexpiretime', key, 'fields', 1, field)[1])
            end
          end
        end
        return lapsed
        """,
            0,
            replica.clock.millis());
    if (!(lapsed instanceof Resp.Line error && error.text().startsWith("LOADING"))) {
      assertThat(lapsed).isEqualTo(List.of());
    }
  }
}
