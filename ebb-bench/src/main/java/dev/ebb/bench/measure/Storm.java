package dev.ebb.bench.measure;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.PacedReads;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Clock;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.OptionalLong;
import java.util.function.IntConsumer;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Gives many keys one deadline, and reads another key before and while they are reclaimed. */
@Command(
    name = "storm",
    description = "What a mass expiry does to readers, and how soon its memory returns.")
public final class Storm extends Measure {
  private static final int REHEARSAL_SHARE = 10;
  private static final int REHEARSAL_TTL_MILLIS = 200;
  private static final long LEAD_MILLIS = 2_000;
  private static final long POLL_MILLIS = 10;

  /** Reads pause for this long before the deadline, so that the storm delays no calm one. */
  private static final long GAP_MILLIS = 100;

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "2000000",
      converter = OptionTypes.Count.class,
      description = "Keys that share the deadline.")
  int keyCount;

  @Option(
      names = "--window",
      paramLabel = "SECONDS",
      defaultValue = "2",
      converter = OptionTypes.Seconds.class,
      description = "How long to read before the deadline, and at least how long after it.")
  long windowMillis;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      defaultValue = "30",
      converter = OptionTypes.Seconds.class,
      description = "How long to wait for the keys to be reclaimed.")
  long waitMillis;

  @Option(
      names = "--settle",
      paramLabel = "SECONDS",
      defaultValue = "10",
      converter = OptionTypes.Seconds.class,
      description = "Pause before resident memory is read.")
  long settleMillis;

  @Override
  Table measure(Session session) {
    Clock clock = session.clock();
    byte[] value = Keys.value(VALUE_BYTES);
    IntConsumer reads = probe(session);
    double emptyBytes = session.residentBytes();

    long loadMillis = rehearse(session, value);
    long calmStart = clock.millis() + 2 * loadMillis + LEAD_MILLIS;
    long deadline = calmStart + windowMillis + GAP_MILLIS;
    Keys keys = session.keys('d');
    session.load(
        "loading " + Table.count(keyCount) + " keys with one deadline",
        keyCount,
        i -> Request.of("SET", keys.next(), value, "PXAT", deadline));
    if (clock.millis() >= calmStart) {
      throw new BenchException(
          "loading took over twice as long as its rehearsal; is the machine busy?");
    }
    long loaded = session.keysHeld() - 1;

    session
        .progress()
        .stage(
            "reading until the deadline, " + (deadline - clock.millis()) / 1_000 + " s from now");
    while (clock.millis() < calmStart - GAP_MILLIS) {
      reads.accept(1); // warms up the read path on both sides
    }
    var calm = new PacedReads(clock, calmStart * 1_000, reads);
    calm.runUntil((calmStart + windowMillis) * 1_000);

    session.progress().stage("reading through the storm");
    var storm = new PacedReads(clock, deadline * 1_000, reads);
    OptionalLong reclaimMillis = readUntilReclaimed(session, storm, deadline);
    storm.runUntil((deadline + windowMillis) * 1_000);

    session.progress().stage("letting memory settle");
    clock.sleep(settleMillis);
    var table = new Table("storm", "value").row("keys due", Table.count(loaded));
    addWaits(table, "calm", calm.waitMicros());
    addWaits(table, "storm", storm.waitMicros());
    return table
        .row(
            "time to reclaim, ms",
            (reclaimMillis.isPresent() ? "" : "> ") + Table.count(reclaimMillis.orElse(waitMillis)))
        .row("keys left", Table.count(session.keysHeld() - 1))
        .row("resident memory left, MB", Table.megabytes(session.residentBytes() - emptyBytes));
  }

  /** Warms the server up with a small storm, and returns how long the real load should take. */
  private long rehearse(Session session, byte[] value) {
    Keys keys = session.keys('w');
    long start = session.clock().millis();
    session.load(
        "rehearsing",
        keyCount / REHEARSAL_SHARE,
        i -> Request.of("SET", keys.next(), value, "PX", REHEARSAL_TTL_MILLIS));
    long tookMillis = session.clock().millis() - start;
    session.clock().sleep(2 * REHEARSAL_TTL_MILLIS);
    session.delete(keys);
    return tookMillis * REHEARSAL_SHARE;
  }

  private OptionalLong readUntilReclaimed(Session session, PacedReads reads, long deadline) {
    Clock clock = session.clock();
    long until = deadline;
    while (until < deadline + waitMillis) {
      until = Math.max(until, clock.millis()) + POLL_MILLIS;
      reads.runUntil(until * 1_000);
      long left = session.keysHeld() - 1;
      if (left <= 0) {
        long now = clock.millis();
        reads.runUntil(now * 1_000); // those that the last stall held up
        return OptionalLong.of(now - deadline);
      }
      session.progress().update(keyCount - left, keyCount);
    }
    return OptionalLong.empty();
  }

  private static void addWaits(Table table, String phase, Histogram waitMicros) {
    table
        .row(phase + " reads", Table.count(waitMicros.getTotalCount()))
        .row(phase + " read p99, ms", Table.millis(waitMicros.getValueAtPercentile(99)))
        .row(phase + " read max, ms", Table.millis(waitMicros.getMaxValue()));
  }
}
