package dev.ebb.bench.measure;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Clock;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.BitSet;
import org.HdrHistogram.Histogram;

/** How long after its deadline each key's event came. */
final class Lateness {
  private static final int POLL_MILLIS = 100;

  private final Deadlines deadlines;
  private final BitSet arrived = new BitSet();
  private final Histogram lagMicros = new Histogram(3);
  private int early;

  Lateness(Deadlines deadlines) {
    this.deadlines = deadlines;
  }

  /** Collects the events of these keys, until all have come or the wait after the last is over. */
  static Lateness listen(
      Session session, Connection subscriber, Keys keys, Deadlines deadlines, long waitMillis) {
    Clock clock = session.clock();
    var lateness = new Lateness(deadlines);
    long endMillis = deadlines.firstMillis() + deadlines.spanMillis() + waitMillis;
    while (lateness.events() < deadlines.count() && clock.millis() < endMillis) {
      if (subscriber.awaitMessage(POLL_MILLIS)) {
        long key = keys.numberOf(subscriber.read().item(2).text());
        if (key >= 0) {
          lateness.arrived((int) key, clock.micros());
        }
      } else {
        // Only in a lull, so that printing delays no event.
        session.progress().update(lateness.events(), deadlines.count());
      }
    }
    return lateness;
  }

  /** Notes an event. Only a key's first one counts. */
  void arrived(int key, long nowMicros) {
    if (!arrived.get(key)) {
      arrived.set(key);
      long lag = nowMicros - deadlines.millisOf(key) * 1_000;
      early += lag < 0 ? 1 : 0;
      lagMicros.recordValue(Math.max(0, lag));
    }
  }

  long events() {
    return lagMicros.getTotalCount();
  }

  /** Keys that are still silent count as if their events came now, which gives lower bounds. */
  String percentile(double percent, long nowMicros) {
    Histogram all = lagMicros.copy();
    for (int key = arrived.nextClearBit(0);
        key < deadlines.count();
        key = arrived.nextClearBit(key + 1)) {
      all.recordValue(Math.max(0, nowMicros - deadlines.millisOf(key) * 1_000));
    }
    String bound = events() < deadlines.count() ? ">= " : "";
    return bound + Table.millis(all.getValueAtPercentile(percent));
  }

  Table summarize(long nowMicros) {
    return new Table("lag", "value")
        .row("keys due", Table.count(deadlines.count()))
        .row("lag p50, ms", percentile(50, nowMicros))
        .row("lag p99, ms", percentile(99, nowMicros))
        .row("lag max, ms", percentile(100, nowMicros))
        .row("events that came early", Table.count(early))
        .row("keys left without an event", Table.count(deadlines.count() - events()));
  }
}
