package dev.ebb.bench.measure;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.PacedThread;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Grows one thing from nothing, so that runs of different sizes can be compared. */
@Command(
    name = "growth",
    description = "Time, memory and pauses as keys, members or connections grow.")
public final class Growth extends Measure {
  enum Subject {
    KEYS,
    MEMBERS,
    CONNECTIONS
  }

  @Option(
      names = "--of",
      paramLabel = "WHAT",
      description = "KEYS, MEMBERS of one set, or CONNECTIONS.")
  Subject subject = Subject.KEYS;

  @Option(
      names = "--count",
      paramLabel = "N",
      defaultValue = "10000000",
      converter = Values.Count.class,
      description = "How many to add.")
  int count;

  @Override
  Table measure(Session session) {
    Connection reader = session.connect();
    double emptyBytes = session.residentBytes();
    byte[] ping = Request.of("PING");
    long startMillis = session.clock().millis();
    Histogram waitMicros;
    try (var reads =
        new PacedThread(
            session.clock(),
            due -> reader.pipeline(due, i -> ping, reply -> reply.orThrow("PING")))) {
      grow(session);
      waitMicros = reads.stop();
    }
    return new Table("growth", "value")
        .row("time, ms", Table.count(session.clock().millis() - startMillis))
        .row(
            "added resident bytes for each",
            Table.number((session.residentBytes() - emptyBytes) / count, 1))
        .row("PING p99, ms", Table.millis(waitMicros.getValueAtPercentile(99)))
        .row("PING max, ms", Table.millis(waitMicros.getMaxValue()));
  }

  private void grow(Session session) {
    switch (subject) {
      case KEYS -> loadLongLived(session, count);
      case MEMBERS -> {
        Keys names = session.keys('s');
        byte[] set = names.next();
        session.load("adding members", count, i -> Request.of("SADD", set, names.name(i)));
      }
      case CONNECTIONS -> {
        for (int i = 0; i < count; i++) {
          session.connect().call("PING");
        }
      }
    }
  }
}
