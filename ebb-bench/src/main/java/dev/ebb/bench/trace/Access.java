package dev.ebb.bench.trace;

/**
 * One thing that a trace does to one key.
 *
 * @param millis on the trace's clock, or 0 if it has none
 * @param key one character for each byte
 * @param valueBytes or {@link #UNTOLD}
 * @param ttlMillis or {@link #NO_TTL}, or {@link #UNTOLD}
 */
public record Access(
    long millis, Kind kind, int database, String key, int valueBytes, long ttlMillis) {
  public static final int UNTOLD = -1;
  public static final long NO_TTL = 0;

  /** What happens to the key. A flush has none. */
  public enum Kind {
    READ,
    WRITE,
    WRITE_IF_ABSENT,
    WRITE_IF_PRESENT,
    SET_TTL,
    DELETE,
    FLUSH_DATABASE,
    FLUSH_ALL
  }
}
