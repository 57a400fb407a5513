package dev.ebb.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.dispatch.ServerState;
import dev.ebb.store.Store;
import dev.ebb.store.budget.Claim;
import dev.ebb.store.keyspace.Audit;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.KeyGroups;
import dev.ebb.testing.Cluster.Node;
import dev.ebb.testing.Contents;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import java.util.List;
import java.util.Map;

/** What must hold of a server, whatever has happened to it. */
final class Invariants {
  private static final String LAPSED =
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
        elseif redis.call('type', key).ok == 'set' then
          for _, member in ipairs(redis.call('smembers', key)) do
            check(member, redis.call('spexpiretime', key, 'members', 1, member)[1])
          end
        end
      end
      return lapsed
      """;

  private Invariants() {}

  static void assertAtAnyTime(Node node) {
    ServerState server = node.server.state();
    assertThat(server.shutdown.failure()).isNull();
    assertThat(server.integrity.isDamaged()).as("damaged").isFalse();
    assertThat(server.store.pool().mappedBytes()).isLessThanOrEqualTo(node.ceilingBytes);
    if (!server.persistence.loading.isOn() && !server.replication.divergence.hasDiverged()) {
      Accountant.balanceOn(node.server);
    }
  }

  /** One script sees one state, while separate commands would let the stream in between. */
  static void assertShowsNothingLapsed(Node replica, int database) {
    TestClient reader = replica.server.connect();
    reader.send(
        Resp.encode("SELECT", database)
            + Resp.encode("EVAL_RO", LAPSED, 0, replica.clock.millis()));
    for (Object reply : reader.replies()) {
      if (reply instanceof List<?> lapsed) {
        assertThat(lapsed).as("what a replica shows after its deadline").isEmpty();
      }
    }
    reader.disconnect();
  }

  /** For a server that has had time, and has nothing to do. */
  static void assertAtRest(Node node) {
    assertAtAnyTime(node);
    Store store = node.server.state().store;
    assertThat(store.keyspace().audit()).isEqualTo(new Audit(null, 0));
    for (Claim claim : List.of(Claim.CLIENTS, Claim.SNAPSHOT, Claim.AOF)) {
      assertThat(store.budget().ledger().bytesOf(claim)).as("held by %s", claim).isZero();
    }
    assertThat(node.server.state().persistence.refusal()).isNull();
    assertThat(node.info("replica_diverged")).isEqualTo("no");
  }

  static void assertHoldsNothingLapsed(Node primary) {
    for (Database database : primary.server.state().store.keyspace().databases()) {
      long cursor = 0;
      do {
        cursor =
            database.scanRecords(
                cursor,
                record ->
                    assertThat(
                            database.deadlineOf(record) == Entry.NO_DEADLINE
                                || database.deadlineOf(record) >= primary.clock.millis())
                        .as("a key is reclaimed at its deadline")
                        .isTrue());
      } while (cursor != 0);
    }
  }

  static void assertWithinQuotas(Node primary) {
    KeyGroups groups = primary.server.state().store.keyspace().groups();
    assertThat(groups.areCounted()).as("the groups are counted").isTrue();
    assertThat(groups.withQuota())
        .allMatch(group -> group.bytes() <= group.quotaBytes() || group.evictableKeys() == 0);
  }

  private static String shortened(Object difference) {
    return "%.3000s".formatted(difference.toString().replaceAll("[^,]{60,}", " ..."));
  }

  static void assertSameData(Map<String, Object> expected, Node node, String what) {
    assertThat(
            Contents.differences(expected, node.contents()).entrySet().stream()
                .map(Invariants::shortened))
        .as(what)
        .isEmpty();
  }
}
