package dev.ebb.bench.measure;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.load.ClosedLoop;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.measure.Rounds.Run;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** A measure that runs workloads at each pipeline depth, in rounds, and reports the medians. */
abstract class Rates extends Measure {
  @Option(
      names = "--connections",
      paramLabel = "N",
      defaultValue = "50",
      converter = OptionTypes.SmallCount.class,
      description = "Connections that send at once.")
  int connectionCount;

  @Option(
      names = "--pipelines",
      paramLabel = "N",
      defaultValue = "1,32",
      split = ",",
      converter = OptionTypes.SmallCount.class,
      description = "Requests that a connection sends before it waits.")
  List<Integer> pipelines = new ArrayList<>();

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      defaultValue = "1.5",
      converter = OptionTypes.Seconds.class,
      description = "Length of each run.")
  long runMillis;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "3",
      converter = OptionTypes.SmallCount.class,
      description = "Runs of each case, after one that warms up.")
  int rounds;

  List<Connection> connect(Session session) {
    return Stream.generate(session::connect).limit(connectionCount).toList();
  }

  List<Case> casesOf(List<Connection> connections, Workload... workloads) {
    var cases = new ArrayList<Case>();
    for (Workload workload : workloads) {
      pipelines.forEach(pipeline -> cases.add(caseOf(connections, workload, pipeline)));
    }
    return cases;
  }

  static Table tableOf(String title, List<Case> cases) {
    var table =
        new Table(title, "ops per CPU second", "ops per second", "server CPU, %", "client CPU, %");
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

  Case caseOf(List<Connection> connections, Workload workload, int pipeline) {
    return new Case(
        workload.name() + ", pipeline " + pipeline,
        () -> ClosedLoop.run(connections, workload, pipeline, runMillis));
  }
}
