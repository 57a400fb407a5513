package dev.ebb.soak;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.HashSlots;
import dev.ebb.testing.Documents;
import dev.ebb.testing.Peer;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.SocketClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** The soak's cluster: two shards, whose busy slots move between them without end. */
final class MovingSlots {
  static final String FLAGS = "--shards 2 --maxmemory 16mb --maxmemory-policy volatile-lru";

  private static final int BUSY_SLOTS = 16;
  private static final int KEYS_PER_ROUND = 100;

  private final SplittableRandom random = new SplittableRandom(1);
  private final List<Integer> ports;
  private final List<SocketClient> shards;

  /** All begin on the first shard, which has the low slots. */
  private final int[] owners = new int[BUSY_SLOTS];

  private final long[] visits = new long[BUSY_SLOTS];

  MovingSlots(List<Integer> ports, List<SocketClient> shards) {
    this.ports = ports;
    this.shards = shards;
  }

  /** Writes to one slot, and moves it. Its counter has no TTL, so it is never evicted. */
  void work() throws IOException {
    int slot = random.nextInt(BUSY_SLOTS);
    String tag = "{" + HashSlots.tagOf(slot) + "}";
    SocketClient source = shards.get(owners[slot]);
    assertThat(source.run("INCR", tag + "visits")).isEqualTo(++visits[slot]);
    for (int i = 0; i < KEYS_PER_ROUND; i++) {
      int number = random.nextInt(100_000);
      assertThat(
              source.run(
                  "SET", tag + number, Documents.orders(random, 4_000), "EX", 1 + number % 300))
          .isEqualTo(Resp.OK);
    }
    if (visits[slot] % 4 == 0) {
      move(slot, source, 1 - owners[slot]);
    }
  }

  private void move(int slot, SocketClient source, int heir) throws IOException {
    SocketClient target = shards.get(heir);
    Object sourceId = source.run("CLUSTER", "MYID");
    Object targetId = target.run("CLUSTER", "MYID");
    assertThat(target.run("CLUSTER", "SETSLOT", slot, "IMPORTING", sourceId)).isEqualTo(Resp.OK);
    assertThat(source.run("CLUSTER", "SETSLOT", slot, "MIGRATING", targetId)).isEqualTo(Resp.OK);
    for (List<Object> keys = someKeys(source, slot);
        !keys.isEmpty();
        keys = someKeys(source, slot)) {
      List<Object> request =
          new ArrayList<>(List.of("MIGRATE", Peer.HOST, ports.get(heir), "", 0, 60_000, "KEYS"));
      request.addAll(keys);
      assertThat(source.run(request.toArray())).isIn(Resp.OK, Resp.status("NOKEY"));
    }
    for (SocketClient shard : List.of(target, source)) {
      assertThat(shard.run("CLUSTER", "SETSLOT", slot, "NODE", targetId)).isEqualTo(Resp.OK);
    }
    owners[slot] = heir;
  }

  private static List<Object> someKeys(SocketClient shard, int slot) throws IOException {
    return Replies.list(shard.run("CLUSTER", "GETKEYSINSLOT", slot, 100));
  }
}
