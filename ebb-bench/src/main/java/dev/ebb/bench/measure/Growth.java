package dev.ebb.bench.measure;

import dev.ebb.bench.client.Request;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Grows one thing from nothing, so that runs of different sizes can be compared. */
@Command(
    name = "growth",
    description = "Time, memory and pauses as keys, members or connections grow.")
public final class Growth extends Measure {
  private static final int WRITES_PER_STEP = 200;
  private static final int REHEARSED = 2_000_000;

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
      converter = OptionTypes.Count.class,
      description = "How many to add.")
  int count;

  @Override
  Table measure(Session session) {
    double emptyBytes = session.residentBytes();
    if (subject != Subject.CONNECTIONS) {
      Keys rehearsed = session.keys('w');
      grow(session, "warming up", rehearsed, Math.min(count, REHEARSED));
      session.delete(rehearsed);
    }
    long startMillis = session.clock().millis();
    Histogram stepMicros = grow(session, "growing", session.keys('k'), count);
    return new Table("growth", "value")
        .row("time, ms", Table.count(session.clock().millis() - startMillis))
        .row(
            "added resident bytes for each",
            Table.number((session.residentBytes() - emptyBytes) / count, 1))
        .row("step p99.9, ms", Table.millis(stepMicros.getValueAtPercentile(99.9)))
        .row("step max, ms", Table.millis(stepMicros.getMaxValue()));
  }

  /** One step follows another at once, so every pause of the server falls into one. */
  private Histogram grow(Session session, String stage, Keys keys, int total) {
    session.progress().stage(stage);
    IntConsumer add = adder(session, keys);
    int perStep = subject == Subject.CONNECTIONS ? 1 : WRITES_PER_STEP;
    var stepMicros = new Histogram(3);
    for (long added = 0; added < total; added += perStep) {
      session.progress().update(added, total);
      long startMicros = session.clock().micros();
      add.accept((int) Math.min(perStep, total - added));
      stepMicros.recordValue(session.clock().micros() - startMicros);
    }
    return stepMicros;
  }

  private IntConsumer adder(Session session, Keys keys) {
    return switch (subject) {
      case KEYS -> writer(session, longLivedWrites(keys));
      case MEMBERS -> {
        byte[] set = keys.next();
        var members = new AtomicLong();
        yield writer(session, () -> Request.of("SADD", set, keys.name(members.getAndIncrement())));
      }
      case CONNECTIONS -> one -> session.connectIdle();
    };
  }

  private static IntConsumer writer(Session session, Supplier<byte[]> writes) {
    return many ->
        session.connection().pipeline(many, i -> writes.get(), reply -> reply.orThrow("a write"));
  }
}
