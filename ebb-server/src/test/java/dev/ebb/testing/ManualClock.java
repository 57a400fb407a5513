package dev.ebb.testing;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** A wall clock and a stopwatch that move only when a test moves them. */
public final class ManualClock implements InstantSource {
  public static final long START_MILLIS = 1_800_000_000_000L;

  private long millis = START_MILLIS;
  private long nanos;
  private long nanosPerReading;

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis);
  }

  public long nanos() {
    nanos += nanosPerReading;
    return nanos;
  }

  public void advance(Duration duration) {
    millis += duration.toMillis();
    nanos += duration.toNanos();
  }

  /** Sets the wall clock forward or back, as an operator would, while no time passes. */
  public void step(Duration duration) {
    millis += duration.toMillis();
  }

  /** Makes work take time, so that slices run out of budget. */
  public void chargePerReading(Duration duration) {
    nanosPerReading = duration.toNanos();
  }

  @Override
  public long millis() {
    return millis;
  }
}
