package dev.ebb.bench.measure;

import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Writes new keys into a full cache, so that each write costs an eviction. */
@Command(name = "eviction", description = "SETs of new keys per second, at maxmemory.")
public final class Eviction extends Rates {
  private static final int KEYS_PER_STEP = 20_000;

  @Option(
      names = "--maxmemory",
      paramLabel = "MB",
      defaultValue = "128",
      converter = OptionTypes.Count.class,
      description = "The limit, in megabytes.")
  int limitMegabytes;

  @Option(names = "--policy", paramLabel = "POLICY", description = "The maxmemory-policy.")
  String policy = "allkeys-lru";

  @Override
  List<String> directives() {
    return List.of("maxmemory", "maxmemory-policy");
  }

  @Override
  Table measure(Session session) {
    session.configure("maxmemory-policy", policy);
    session.configure("maxmemory", (long) limitMegabytes << 20);
    Keys keys = session.keys('k');
    byte[] value = Keys.value(VALUE_BYTES);

    session.progress().stage("filling the cache");
    while (session.keysHeld() >= keys.issued()) {
      session
          .connection()
          .pipeline(KEYS_PER_STEP, i -> set(keys.next(), value), reply -> reply.orThrow("SET"));
    }

    Workload writes =
        Workload.onNewKeys("SET under " + policy, keys, "+OK\r\n", set(keys.name(0), value));
    List<Case> cases = casesOf(connect(session), writes);
    Rounds.takeTurns(session, rounds, cases);
    return tableOf("eviction", cases);
  }

  /** A volatile policy can only take keys with a TTL. */
  private byte[] set(byte[] key, byte[] value) {
    return policy.startsWith("volatile")
        ? Request.of("SET", key, value, "EX", DAY_SECONDS)
        : Request.of("SET", key, value);
  }
}
