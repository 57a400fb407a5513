package dev.ebb.bench.measure;

import dev.ebb.bench.report.Table;
import java.util.BitSet;
import org.HdrHistogram.Histogram;

/** How long after its deadline each key's event came. */
final class Lateness {
  private final Deadlines deadlines;
  private final BitSet arrived = new BitSet();
  private final Histogram lagMicros = new Histogram(3);
  private int early;

  Lateness(Deadlines deadlines) {
    this.deadlines = deadlines;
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
  Table summarize(long nowMicros) {
    Histogram all = lagMicros.copy();
    for (int key = arrived.nextClearBit(0);
        key < deadlines.count();
        key = arrived.nextClearBit(key + 1)) {
      all.recordValue(Math.max(0, nowMicros - deadlines.millisOf(key) * 1_000));
    }
    long left = deadlines.count() - events();
    String bound = left > 0 ? ">= " : "";
    return new Table("lag", "value")
        .row("keys due", Table.count(deadlines.count()))
        .row("lag p50, ms", bound + Table.millis(all.getValueAtPercentile(50)))
        .row("lag p99, ms", bound + Table.millis(all.getValueAtPercentile(99)))
        .row("lag max, ms", bound + Table.millis(all.getMaxValue()))
        .row("events that came early", Table.count(early))
        .row("keys left without an event", Table.count(left));
  }
}
