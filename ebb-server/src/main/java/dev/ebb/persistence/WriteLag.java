package dev.ebb.persistence;

/**
 * Tells whether the file is less than two seconds behind what has been logged. It times one place
 * in the log after the other, and gives each a second to be written.
 */
final class WriteLag {
  private static final long GRACE_MILLIS = 1_000;

  private long markBytes;
  private long markMillis;
  private boolean wasLate;

  boolean isShort(long writtenBytes, long acceptedBytes, long nowMillis) {
    if (writtenBytes >= markBytes) {
      wasLate = writtenBytes < acceptedBytes && nowMillis - markMillis >= GRACE_MILLIS;
      markBytes = acceptedBytes;
      markMillis = nowMillis;
    }
    return !wasLate && nowMillis - markMillis < GRACE_MILLIS;
  }
}
