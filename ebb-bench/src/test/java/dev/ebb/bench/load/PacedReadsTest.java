package dev.ebb.bench.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bench.session.Clock;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

class PacedReadsTest {
  private static final class ManualClock implements Clock {
    long micros;

    @Override
    public long micros() {
      return micros;
    }

    @Override
    public void sleepUntil(long dueMicros) {
      micros = Math.max(micros, dueMicros);
    }
  }

  private final ManualClock clock = new ManualClock();
  private final List<Integer> batches = new ArrayList<>();

  /** The first read takes 25 ms, and any other batch 100 microseconds. */
  private final PacedReads reads =
      new PacedReads(
          clock,
          0,
          count -> {
            clock.micros += batches.isEmpty() ? 25_000 : 100;
            batches.add(count);
          });

  @Test
  void stallCountsAgainstEveryReadThatItHoldsUp() {
    reads.runUntil(100_000);

    Histogram waits = reads.waitMicros();
    assertThat(batches).startsWith(1, 25, 1);
    assertThat(waits.getTotalCount()).isEqualTo(100);
    assertThat(waits.getCountBetweenValues(1_000, 25_000)).isEqualTo(25);
    assertThat(waits.getCountAtValue(100)).isEqualTo(75);
  }

  @Test
  void runningInPartsNeitherSkipsNorRepeatsARead() {
    reads.runUntil(10_000);
    reads.runUntil(5_000);
    assertThat(reads.waitMicros().getTotalCount()).isEqualTo(10);

    reads.runUntil(30_000);
    assertThat(reads.waitMicros().getTotalCount()).isEqualTo(30);
  }
}
