package dev.ebb.bench.measure;

import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Session;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.ToDoubleFunction;

/** Times several cases of load, each a number of times after one run that warms up. */
final class Rounds {
  record Run(
      long operations, double serverCpuSeconds, double clientCpuSeconds, double wallSeconds) {
    double perCpuSecond() {
      return operations / serverCpuSeconds;
    }
  }

  /**
   * {@code load} makes one run, and returns the number of its operations. {@code prepare} is not
   * timed.
   */
  record Case(String label, LongSupplier load, Runnable prepare, List<Run> runs) {
    Case(String label, LongSupplier load) {
      this(label, load, () -> {}, new ArrayList<>());
    }

    Case after(Runnable prepare) {
      return new Case(label, load, prepare, new ArrayList<>());
    }

    String median(ToDoubleFunction<Run> figure) {
      return Table.number(Rounds.median(runs.stream().mapToDouble(figure).toArray()), 0);
    }
  }

  private Rounds() {}

  /** Cases alternate, so that a slow spell of the machine does not fall on one of them alone. */
  static void takeTurns(Session session, int rounds, List<Case> cases) {
    run(session, rounds, cases, session::passTurn);
  }

  /** For a case that goes on costing the server after a run, which the next run has to pay for. */
  static void runBackToBack(Session session, int rounds, Case alone) {
    session.passTurn();
    run(session, rounds, List.of(alone), () -> {});
  }

  private static void run(Session session, int rounds, List<Case> cases, Runnable beforeRun) {
    for (int round = 0; round <= rounds; round++) {
      for (Case each : cases) {
        beforeRun.run();
        session
            .progress()
            .stage(
                each.label()
                    + (round == 0 ? ": warming up" : ": round " + round + " of " + rounds));
        Run run = runOnce(session, each);
        if (round > 0) {
          each.runs().add(run);
        }
      }
    }
  }

  static Run runOnce(Session session, Case each) {
    each.prepare().run();
    double serverCpu = session.cpuSeconds();
    double clientCpu = clientCpuSeconds();
    long startMicros = session.clock().micros();
    long operations = each.load().getAsLong();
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
