package dev.ebb.bench.report;

import java.io.PrintWriter;
import java.util.Locale;
import java.util.function.LongSupplier;

/** Says what a run is doing: a line as each stage starts, and one every few seconds within it. */
public final class Progress {
  private static final long INTERVAL_NANOS = 3_000_000_000L;

  private final PrintWriter out;
  private final LongSupplier nanoTime;
  private final long startNanos;
  private long lastLineNanos;
  private String stage = "";

  public Progress(PrintWriter out, LongSupplier nanoTime) {
    this.out = out;
    this.nanoTime = nanoTime;
    startNanos = nanoTime.getAsLong();
    lastLineNanos = startNanos;
  }

  public void stage(String description) {
    stage = description;
    print(description);
  }

  /** Reports how far the stage has come, unless a line was printed a moment ago. */
  public void update(long done, long total) {
    if (nanoTime.getAsLong() - lastLineNanos >= INTERVAL_NANOS) {
      print(stage + ": " + 100 * done / Math.max(1, total) + "%");
    }
  }

  private void print(String line) {
    lastLineNanos = nanoTime.getAsLong();
    out.printf(Locale.ROOT, "[%4d s] %s%n", (lastLineNanos - startNanos) / 1_000_000_000, line);
    out.flush();
  }
}
