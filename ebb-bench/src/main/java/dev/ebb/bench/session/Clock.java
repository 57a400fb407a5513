package dev.ebb.bench.session;

/** The time on the server, in microseconds since the epoch. */
public interface Clock {
  long micros();

  /** Returns as soon as possible once {@link #micros} has reached {@code dueMicros}. */
  void sleepUntil(long dueMicros);

  default long millis() {
    return micros() / 1_000;
  }

  default void sleep(long millis) {
    sleepUntil(micros() + millis * 1_000);
  }
}
