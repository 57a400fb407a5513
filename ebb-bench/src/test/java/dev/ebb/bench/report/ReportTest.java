package dev.ebb.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ReportTest {
  @Test
  void tableLinesUp() {
    var table =
        new Table("case", "ops")
            .row("GET", Table.number(1234.56, 1))
            .row("SET EX", Table.number(Double.NaN, 0));

    assertThat(table)
        .hasToString(
            """
        | case   |     ops |
        |--------|--------:|
        | GET    | 1,234.6 |
        | SET EX |     n/a |
        """);
  }

  @Test
  void progressSpeaksEveryFewSeconds() {
    var nanos = new AtomicLong();
    var out = new StringWriter();
    var progress = new Progress(new PrintWriter(out), nanos::get);

    progress.stage("loading");
    for (int second = 1; second <= 8; second++) {
      nanos.addAndGet(1_000_000_000);
      progress.update(second, 10);
    }

    assertThat(out.toString().lines())
        .containsExactly("[   0 s] loading", "[   3 s] loading: 30%", "[   6 s] loading: 60%");
  }
}
