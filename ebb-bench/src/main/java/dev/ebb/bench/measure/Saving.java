package dev.ebb.bench.measure;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Info;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.PacedThread;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.measure.Rounds.Run;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Clock;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Node;
import dev.ebb.bench.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** Saves under a steady load, overwrites with the append-only file on, and restarts. */
@Command(
    name = "persistence",
    description = "What snapshots and the append-only file cost, and how long loading takes.")
public final class Saving extends Rates {
  private static final long POLL_MILLIS = 20;
  private static final String LOG = "appendonly";

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "10000000",
      converter = OptionTypes.Count.class,
      description = "Keys to save.")
  int keyCount;

  @Option(
      names = "--overwrites",
      paramLabel = "N",
      defaultValue = "50",
      converter = OptionTypes.SmallCount.class,
      description = "Overwrites in each millisecond of a snapshot.")
  int overwritesPerMilli;

  @Option(
      names = "--restart",
      paramLabel = "COMMAND",
      showDefaultValue = Visibility.NEVER,
      description =
          "A shell command that starts the server. With it, the server is shut down and started"
              + " again in each round, to time its loading.")
  void restartBy(String command) {
    restart = session -> session.restart(command);
  }

  void restartBy(Node node) {
    restart = session -> session.restart(node);
  }

  private @Nullable ToLongFunction<Session> restart;

  private record Snapshot(
      double seconds, Histogram readMicros, Histogram writeMicros, double extraBytes) {}

  @Override
  List<String> directives() {
    return List.of("save", LOG, "appendfsync", "auto-aof-rewrite-percentage");
  }

  @Override
  Table measure(Session session) {
    session.configure("save", "");
    session.configure(LOG, "no");
    // Or the server's next start would bring the keys back.
    session.lastly("SAVE");
    IntConsumer reads = probe(session);
    Keys keys = loadLongLived(session, keyCount);
    requireKept(session, keyCount, "--keys");

    var table = new Table("persistence", "median", "least", "most");
    addSnapshots(table, session, keys, reads);
    addLoggedWrites(table, session, keys);
    if (restart != null) {
      addRestarts(table, session, restart);
    }

    return table;
  }

  private void addSnapshots(Table table, Session session, Keys keys, IntConsumer reads) {
    Clock clock = session.clock();
    Connection control = session.connect();
    IntConsumer writes = overwrites(session.connect(), keys);
    session.progress().stage("warming up");
    Histogram calm = new Histogram(3);
    for (long millis : List.of(2 * runMillis, runMillis)) {
      try (var writer = new PacedThread(clock, writes);
          var reader = new PacedThread(clock, reads)) {
        clock.sleep(millis);
        calm = reader.stop();
        writer.stop();
      }
    }
    double dataBytes = session.usedBytes();
    double restingBytes = session.residentBytes();

    // No snapshot warms up, so the server's first counts like any other.
    List<Snapshot> snapshots = new ArrayList<>();
    for (int round = 1; round <= rounds; round++) {
      session.progress().stage("BGSAVE: round " + round);
      try (var writer = new PacedThread(clock, writes);
          var reader = new PacedThread(clock, reads)) {
        long startMicros = clock.micros();
        double extraBytes = save(clock, control, restingBytes);
        double seconds = (clock.micros() - startMicros) / 1e6;
        snapshots.add(new Snapshot(seconds, reader.stop(), writer.stop(), extraBytes));
      }
    }
    add(table, "longest read before, ms", 2, List.of(calm), waits -> waits.getMaxValue() / 1e3);
    add(table, "BGSAVE, s", 2, snapshots, Snapshot::seconds);
    add(table, "read p99, ms", 2, snapshots, s -> s.readMicros().getValueAtPercentile(99) / 1e3);
    add(table, "longest read, ms", 2, snapshots, s -> s.readMicros().getMaxValue() / 1e3);
    add(table, "longest write, ms", 2, snapshots, s -> s.writeMicros().getMaxValue() / 1e3);
    add(table, "extra memory, MB", 1, snapshots, s -> s.extraBytes() / (1 << 20));
    add(
        table,
        "extra memory, % of used_memory",
        1,
        snapshots,
        s -> 100 * s.extraBytes() / dataBytes);
  }

  private IntConsumer overwrites(Connection connection, Keys keys) {
    var random = new SplittableRandom(1);
    byte[] value = Keys.value(VALUE_BYTES);
    return millis ->
        connection.pipeline(
            millis * overwritesPerMilli,
            i ->
                Request.of(
                    "SET", keys.name(random.nextLong(keys.issued())), value, "EX", DAY_SECONDS),
            reply -> reply.orThrow("SET"));
  }

  /** Has a snapshot saved, and returns the most memory that it took. */
  private static double save(Clock clock, Connection control, double restingBytes) {
    control.call("BGSAVE");
    double extraBytes = 0;
    Info info;
    do {
      clock.sleep(POLL_MILLIS);
      info = Info.parse(control.call("INFO", "memory", "persistence").text());
      extraBytes = Math.max(extraBytes, info.number("used_memory_rss") - restingBytes);
    } while (info.number("rdb_bgsave_in_progress") > 0);
    requireOk(info, "rdb_last_bgsave_status");
    // What a fork has had to copy does not show in its parent's resident size.
    return Math.max(
        extraBytes,
        info.fields().containsKey("rdb_last_cow_size") ? info.number("rdb_last_cow_size") : 0);
  }

  private void addLoggedWrites(Table table, Session session, Keys keys) {
    // A forked rewrite would spend CPU time that INFO leaves out of the server's.
    session.configure("auto-aof-rewrite-percentage", 0);
    session.configure("appendfsync", "everysec");
    session.configure(LOG, "yes");
    session.progress().stage("writing the append-only file's base");
    Info info;
    do {
      session.clock().sleep(POLL_MILLIS);
      info = session.connection().info("persistence");
      requireOk(info, "aof_last_bgrewrite_status");
    } while (info.number("aof_rewrite_in_progress") + info.number("aof_rewrite_scheduled") > 0);

    List<Case> cases =
        casesOf(connect(session), Workload.overwrite(keys, Keys.value(VALUE_BYTES), DAY_SECONDS));
    Rounds.takeTurns(session, rounds, cases);
    session.configure(LOG, "no");
    for (Case each : cases) {
      String label = each.label() + ", everysec, per ";
      add(table, label + "CPU second", 0, each.runs(), Run::perCpuSecond);
      add(table, label + "second", 0, each.runs(), run -> run.operations() / run.wallSeconds());
    }
  }

  private void addRestarts(Table table, Session session, ToLongFunction<Session> restart) {
    List<Double> seconds = new ArrayList<>();
    for (int round = 1; round <= rounds; round++) {
      session.progress().stage("restart: round " + round);
      seconds.add(restart.applyAsLong(session) / 1e6);
      if (session.keysHeld() <= keyCount) {
        throw new BenchException(
            "the server came back without its keys; --restart must give it the same dir");
      }
      session.configure("save", "");
    }
    add(table, "start and load, s", 2, seconds, each -> each);
  }

  private static void requireOk(Info info, String field) {
    if (!"ok".equals(info.fields().get(field))) {
      throw new BenchException("the server's " + field + " is not ok; see its log");
    }
  }

  private static <T> void add(
      Table table, String label, int decimals, List<T> rounds, ToDoubleFunction<T> figure) {
    double[] values = rounds.stream().mapToDouble(figure).sorted().toArray();
    table.row(
        label,
        Table.number(Rounds.median(values), decimals),
        Table.number(values[0], decimals),
        Table.number(values[values.length - 1], decimals));
  }
}
