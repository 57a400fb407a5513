package dev.ebb.stats;

import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** What one command has cost, and how often it has gone wrong. */
public final class CommandTally {
  private static final long RESOLUTION_NANOS = 32;
  private static final long MAX_LATENCY_NANOS = 1_000_000_000;
  private static final int LATENCY_DIGITS = 2;

  public long calls;
  public long nanos;

  /** Requests that were refused before they ran. They are no calls. */
  public long rejected;

  /** Calls that were answered with an error. */
  public long failed;

  /** Calls that went into the slow log. */
  public long slowCalls;

  public long slowNanos;
  public long slowestNanos;

  /** It takes 20 KB, so a command that is never used has none. */
  private @Nullable Histogram latencyNanos;

  public void noteLatency(long nanos, int count) {
    if (latencyNanos == null) {
      latencyNanos = new Histogram(RESOLUTION_NANOS, MAX_LATENCY_NANOS, LATENCY_DIGITS);
    }
    latencyNanos.recordValueWithCount(Math.max(0, Math.min(nanos, MAX_LATENCY_NANOS)), count);
  }

  public void noteSlow(long nanos) {
    slowCalls++;
    slowNanos += nanos;
    slowestNanos = Math.max(slowestNanos, nanos);
  }

  public @Nullable Histogram latencyNanos() {
    return latencyNanos;
  }
}
