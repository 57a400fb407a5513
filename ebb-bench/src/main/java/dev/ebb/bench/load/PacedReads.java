package dev.ebb.bench.load;

import dev.ebb.bench.session.Clock;
import java.util.function.IntConsumer;
import org.HdrHistogram.Histogram;

/**
 * One read every millisecond, each timed from when it was due rather than from when it was sent. A
 * stall therefore counts against every read that it holds up: there is no coordinated omission.
 */
public final class PacedReads {
  private static final long INTERVAL_MICROS = 1_000;

  private final Clock clock;
  private final IntConsumer reads;
  private final Histogram waitMicros = new Histogram(3);
  private long nextDueMicros;

  /** {@code reads} sends the given number of reads together and returns when all are answered. */
  public PacedReads(Clock clock, long startMicros, IntConsumer reads) {
    this.clock = clock;
    this.reads = reads;
    nextDueMicros = startMicros;
  }

  /** Makes the reads that are due before {@code endMicros} and have not been made yet. */
  public void runUntil(long endMicros) {
    while (nextDueMicros < endMicros) {
      clock.sleepUntil(nextDueMicros);
      long overdueMicros = Math.min(clock.micros(), endMicros - 1) - nextDueMicros;
      int count = Math.toIntExact(overdueMicros / INTERVAL_MICROS + 1);
      reads.accept(count);
      long answeredMicros = clock.micros();
      for (int i = 0; i < count; i++) {
        waitMicros.recordValue(answeredMicros - nextDueMicros);
        nextDueMicros += INTERVAL_MICROS;
      }
    }
  }

  public Histogram waitMicros() {
    return waitMicros;
  }
}
