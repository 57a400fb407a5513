package dev.ebb.bench.measure;

/** The deadlines of {@code count} keys, spread evenly and in order over a span of time. */
record Deadlines(long firstMillis, long spanMillis, int count) {
  long millisOf(long key) {
    return firstMillis + key * spanMillis / count;
  }

  /** How many of the keys are past their deadline. */
  long expiredAt(long nowMillis) {
    long elapsed = Math.max(0, Math.min(spanMillis, nowMillis - firstMillis));
    return (elapsed * count + spanMillis - 1) / spanMillis;
  }
}
