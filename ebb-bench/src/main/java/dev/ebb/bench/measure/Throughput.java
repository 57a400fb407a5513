package dev.ebb.bench.measure;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.load.ClosedLoop;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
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

  private record Run(
      long operations, double serverCpuSeconds, double clientCpuSeconds, double wallSeconds) {}

  private record Case(Workload workload, int pipeline, List<Run> runs) {
    String label() {
      return workload.name() + ", pipeline " + pipeline;
    }

    String median(ToDoubleFunction<Run> figure) {
      return Table.number(Throughput.median(runs.stream().mapToDouble(figure).toArray()), 0);
    }
  }

  @Override
  Table measure(Session session) {
    Keys keys = loadLongLived(session, keyCount);
    byte[] value = Keys.value(VALUE_BYTES);
    List<Connection> connections =
        Stream.generate(session::connect).limit(connectionCount).toList();

    var cases = new ArrayList<Case>();
    for (Workload workload :
        List.of(Workload.get(keys, value), Workload.overwrite(keys, value, DAY_SECONDS))) {
      pipelines.forEach(pipeline -> cases.add(new Case(workload, pipeline, new ArrayList<>())));
    }
    takeTurns(session, connections, cases);

    // Fresh keys go on costing the server after their run, so no other case may follow them
    // closely.
    Keys fresh = session.keys('f');
    for (int pipeline : pipelines) {
      session.delete(fresh);
      var alone = new Case(Workload.fresh(fresh), pipeline, new ArrayList<>());
      takeTurns(session, connections, List.of(alone));
      cases.add(alone);
    }

    var table =
        new Table(
            "throughput", "ops per CPU second", "ops per second", "server CPU, %", "client CPU, %");
    for (Case each : cases) {
      table.row(
          each.label(),
          each.median(run -> run.operations() / run.serverCpuSeconds()),
          each.median(run -> run.operations() / run.wallSeconds()),
          each.median(run -> 100 * run.serverCpuSeconds() / run.wallSeconds()),
          each.median(run -> 100 * run.clientCpuSeconds() / run.wallSeconds()));
    }
    return table;
  }

  /** Cases alternate, so that a slow spell of the machine does not fall on one of them alone. */
  private void takeTurns(Session session, List<Connection> connections, List<Case> cases) {
    for (int round = 0; round <= rounds; round++) {
      for (Case each : cases) {
        session
            .progress()
            .stage(
                each.label()
                    + (round == 0 ? ": warming up" : ": round " + round + " of " + rounds));
        Run run = runOnce(session, connections, each);
        if (round > 0) {
          each.runs().add(run);
        }
      }
    }
  }

  private Run runOnce(Session session, List<Connection> connections, Case each) {
    double serverCpu = session.cpuSeconds();
    double clientCpu = clientCpuSeconds();
    long startMicros = session.clock().micros();
    long operations = ClosedLoop.run(connections, each.workload(), each.pipeline(), runMillis);
    double wallSeconds = (session.clock().micros() - startMicros) / 1e6;
    return new Run(
        operations, session.cpuSeconds() - serverCpu, clientCpuSeconds() - clientCpu, wallSeconds);
  }

  private static double clientCpuSeconds() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
  }

  static double median(double... values) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
