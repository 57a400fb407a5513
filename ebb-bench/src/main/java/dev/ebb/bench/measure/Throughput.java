package dev.ebb.bench.measure;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Reads, overwrites and writes new keys. */
@Command(
    name = "throughput",
    description = "Operations per second of the server's CPU and of the wall clock.")
public final class Throughput extends Rates {
  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "1000000",
      converter = OptionTypes.Count.class,
      description = "Keys that GET and SET draw from.")
  int keyCount;

  @Override
  Table measure(Session session) {
    Keys keys = loadLongLived(session, keyCount);
    byte[] value = Keys.value(VALUE_BYTES);
    List<Connection> connections = connect(session);
    List<Case> cases =
        casesOf(
            connections, Workload.get(keys, value), Workload.overwrite(keys, value, DAY_SECONDS));
    Rounds.takeTurns(session, rounds, cases);

    Keys fresh = session.keys('f');
    for (int pipeline : pipelines) {
      session.delete(fresh);
      Case alone = caseOf(connections, Workload.fresh(fresh), pipeline);
      Rounds.runBackToBack(session, rounds, alone);
      cases.add(alone);
    }

    return tableOf("throughput", cases);
  }
}
