package dev.ebb.bench.measure;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.load.ClosedLoop;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.measure.Rounds.Run;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs each workload at each pipeline depth, in rounds, and reports the medians. */
@Command(
    name = "throughput",
    description = "Operations per second of the server's CPU and of the wall clock.")
public final class Throughput extends Measure {
  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "1000000",
      converter = Values.Count.class,
      description = "Keys that GET and SET draw from.")
  int keyCount;

  @Option(
      names = "--connections",
      paramLabel = "N",
      defaultValue = "50",
      converter = Values.SmallCount.class,
      description = "Connections that send at once.")
  int connectionCount;

  @Option(
      names = "--pipelines",
      paramLabel = "N",
      defaultValue = "1,32",
      split = ",",
      converter = Values.SmallCount.class,
      description = "Requests that a connection sends before it waits.")
  List<Integer> pipelines = new ArrayList<>();

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      defaultValue = "1.5",
      converter = Values.Seconds.class,
      description = "Length of each run.")
  long runMillis;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "3",
      converter = Values.SmallCount.class,
      description = "Runs of each case, after one that warms up.")
  int rounds;

  @Override
  Table measure(Session session) {
    Keys keys = loadLongLived(session, keyCount);
    byte[] value = Keys.value(VALUE_BYTES);
    List<Connection> connections =
        Stream.generate(session::connect).limit(connectionCount).toList();

    var cases = new ArrayList<Case>();
    for (Workload workload :
        List.of(Workload.get(keys, value), Workload.overwrite(keys, value, DAY_SECONDS))) {
      pipelines.forEach(pipeline -> cases.add(caseOf(connections, workload, pipeline)));
    }
    Rounds.takeTurns(session, rounds, cases);

    // Fresh keys go on costing the server after their run, so no other case may follow them
    // closely.
    Keys fresh = session.keys('f');
    for (int pipeline : pipelines) {
      session.delete(fresh);
      Case alone = caseOf(connections, Workload.fresh(fresh), pipeline);
      Rounds.takeTurns(session, rounds, List.of(alone));
      cases.add(alone);
    }

    var table =
        new Table(
            "throughput", "ops per CPU second", "ops per second", "server CPU, %", "client CPU, %");
    for (Case each : cases) {
      table.row(
          each.label(),
          each.median(Run::perCpuSecond),
          each.median(run -> run.operations() / run.wallSeconds()),
          each.median(run -> 100 * run.serverCpuSeconds() / run.wallSeconds()),
          each.median(run -> 100 * run.clientCpuSeconds() / run.wallSeconds()));
    }
    return table;
  }

  private Case caseOf(List<Connection> connections, Workload workload, int pipeline) {
    return new Case(
        workload.name() + ", pipeline " + pipeline,
        () -> ClosedLoop.run(connections, workload, pipeline, runMillis));
  }
}
