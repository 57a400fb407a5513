package dev.ebb.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Client;
import dev.ebb.client.Session;
import dev.ebb.cluster.Servers.Server;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.HashSlots;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.testing.Cluster;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Where a node's part in its cluster meets its replication. */
final class ReplicaRoleTest {
  @TempDir Path root;

  @Test
  void aReplicaCanBeResetInATransaction() throws IOException {
    try (Servers servers = new Servers(root, 1)) {
      Server replica = servers.all.get(2);
      replica.order("CLUSTER", "REPLICATE", servers.all.get(0).id());
      servers.pass(100);
      assertThat(Replies.list(replica.run("ROLE"))).startsWith("slave");

      replica.client().send("MULTI\nCLUSTER RESET\nEXEC\n");
      servers.pass(100);

      assertThat(replica.client().replies()).last().isEqualTo(List.of(Resp.OK));
      assertThat(Replies.list(replica.run("ROLE"))).startsWith("master");
      assertThat(replica.topology().nodes()).hasSize(1);
    }
  }

  @Test
  void aReplicaThatTakesOverDropsOnlyTheSlotsThatItsShardHasLost() throws IOException {
    try (Servers servers = new Servers(root, 1)) {
      Server primary = servers.all.get(0);
      Server other = servers.all.get(1);
      Server replica = servers.all.get(2);
      replica.order("CLUSTER", "REPLICATE", primary.id());
      servers.pass(100);
      // These servers have no replication link, so the primary's DELs never come.
      Keyspace keyspace = replica.server().state().store.keyspace();
      for (int slot = 1; slot <= 4; slot++) {
        Bytes key = Bytes.ofLatin1(keyIn(slot));
        keyspace
            .database(0)
            .lookUp(key, keyspace.hash(key), keyspace.newEntry())
            .setString(key, Entry.NO_DEADLINE);
      }

      move(servers, 1, primary, other);
      move(servers, 2, primary, other);
      move(servers, 2, other, primary);
      move(servers, 4, primary, other);
      // A replayed write stands for an import that has not ended.
      TestClient stream = replica.server().connect();
      replica.server().state().clients.all().stream()
              .max(Comparator.comparingLong(Client::id))
              .orElseThrow()
              .session()
              .origin =
          Session.Origin.FILE;
      stream.send(Resp.encode("SET", keyIn(4), "imported"));
      assertThat(keyspace.database(0).size()).isEqualTo(4);
      replica.order("CLUSTER", "FAILOVER", "TAKEOVER");
      servers.pass(100);

      assertThat(replica.keys()).containsExactlyInAnyOrder(keyIn(2), keyIn(3), keyIn(4));
    }
  }

  private static String keyIn(int slot) {
    return "{" + HashSlots.tagOf(slot) + "}";
  }

  private static void move(Servers servers, int slot, Server from, Server to) {
    to.order("CLUSTER", "SETSLOT", slot, "IMPORTING", from.id());
    to.order("CLUSTER", "SETSLOT", slot, "NODE", to.id());
    for (int i = 0; i < 10; i++) {
      servers.pass(100);
    }
  }

  @Test
  void aStalledReplicaIsAsStaleAsItsLastDataAndNotAsItsLostLink() {
    try (Cluster servers = new Cluster(root)) {
      Cluster.Node primary = servers.add("--repl-diskless-sync-delay", "0");
      Cluster.Node replica = servers.add().follow(primary);
      servers.pass(Duration.ofSeconds(1));
      assertThat(replica.info("master_link_status")).isEqualTo("up");

      replica.deaf = true;
      servers.pass(Duration.ofSeconds(30));
      primary.stop();
      servers.settle();

      assertThat(replica.info("master_link_status")).isEqualTo("down");
      assertThat(replica.server.state().clusterHost.primarySilenceMillis())
          .isBetween(30_000L, 31_000L);
    }
  }
}
