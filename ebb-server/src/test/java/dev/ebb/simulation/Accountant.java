package dev.ebb.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;

/** Adds to two counters in one transaction, around a large copy. They must never differ. */
final class Accountant extends Caller {
  private static final int DATABASE = 14;

  private final RandomGenerator random;
  private final LongSupplier nowMillis;

  /** The first counter as it was acknowledged, by the time. */
  private final TreeMap<Long, Long> acknowledged = new TreeMap<>();

  Accountant(RandomGenerator random, LongSupplier nowMillis) {
    this.random = random;
    this.nowMillis = nowMillis;
  }

  @Override
  List<List<?>> nextBatch() {
    return List.of(
        List.of("SELECT", DATABASE),
        List.of("MULTI"),
        List.of("INCR", "account:first"),
        List.of("SETRANGE", "source", random.nextInt(10) == 0 ? random.nextInt(900_000) : 0, "x"),
        List.of("COPY", "source", "copy:" + random.nextInt(8), "REPLACE"),
        List.of("DEL", "source"),
        List.of("INCR", "account:second"),
        List.of("EXEC"));
  }

  @Override
  void answered(List<List<?>> requests, List<Object> answers) {
    if (answers.get(answers.size() - 1) instanceof List<?> parts) {
      assertThat(parts).as("a transaction runs whole").noneMatch(part -> isError(part, ""));
      assertThat(parts.get(0)).isEqualTo(parts.get(4));
      acknowledged.put(nowMillis.getAsLong(), (Long) parts.get(0));
    }
  }

  /** What was acknowledged so far may be lost with a right, as in a failover. */
  void forget() {
    acknowledged.clear();
  }

  /** The server may lack only what was acknowledged within the last stretch of this length. */
  void assertKeptBy(TestServer server, long graceMillis) {
    Map.Entry<Long, Long> due =
        acknowledged.isEmpty()
            ? null
            : acknowledged.floorEntry(acknowledged.lastKey() - graceMillis);
    assertThat(balanceOn(server))
        .as("the acknowledged transactions")
        .isGreaterThanOrEqualTo(due == null ? 0 : due.getValue());
  }

  /** Fails if the counters differ. */
  static long balanceOn(TestServer server) {
    Keyspace keyspace = server.state().store.keyspace();
    assertThat(counter(keyspace, "account:second"))
        .as("the second half of the transactions")
        .isEqualTo(counter(keyspace, "account:first"));
    return counter(keyspace, "account:first");
  }

  private static long counter(Keyspace keyspace, String name) {
    Bytes key = Bytes.ofLatin1(name);
    Entry entry = keyspace.database(DATABASE).lookUp(key, keyspace.hash(key), keyspace.newEntry());
    return entry.exists() ? Long.parseLong(entry.string().toLatin1()) : 0;
  }
}
