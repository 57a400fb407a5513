package dev.ebb.bench.measure;

import static dev.ebb.bench.testing.Tables.column;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The arithmetic behind the tables. */
class FiguresTest {
  @ParameterizedTest
  @CsvSource({"1, 1", "7, 100", "100, 7", "50, 50", "1, 30"})
  void expiredCountAgreesWithTheDeadlines(long spanMillis, int count) {
    var deadlines = new Deadlines(1_000, spanMillis, count);
    for (long now = 990; now < 1_200; now++) {
      long at = now;
      assertThat(deadlines.expiredAt(now))
          .isEqualTo(IntStream.range(0, count).filter(key -> at > deadlines.millisOf(key)).count());
    }
  }

  @Test
  void latenessCountsEachKeyOnce() {
    var lateness = new Lateness(new Deadlines(1_000, 3, 3));
    lateness.arrived(0, 999_999);
    lateness.arrived(1, 1_001_500);
    lateness.arrived(2, 1_004_000);
    lateness.arrived(2, 9_000_000);

    assertThat(column(lateness.summarize(9_000_000), 1))
        .containsEntry("lag p50, ms", "0.50")
        .containsEntry("lag max, ms", "2.00")
        .containsEntry("events that came early", "1")
        .containsEntry("keys left without an event", "0");
  }

  @Test
  void silentKeysMakeTheLagALowerBound() {
    var lateness = new Lateness(new Deadlines(1_000, 2, 2));
    lateness.arrived(0, 1_000_100);

    assertThat(column(lateness.summarize(1_003_000), 1))
        .containsEntry("lag p99, ms", ">= 2.00")
        .containsEntry("keys left without an event", "1");
  }

  @Test
  void medianOfOddAndEvenCounts() {
    assertThat(Rounds.median(9, 1, 2)).isEqualTo(2);
    assertThat(Rounds.median(9, 1, 2, 4)).isEqualTo(3);
  }
}
