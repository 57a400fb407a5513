package dev.ebb.bench.session;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Reply;
import java.util.concurrent.locks.LockSupport;

/**
 * The local monotonic clock, set by the server's TIME, so that deadlines mean the same on both
 * sides even across machines. It runs behind by the transit of the fastest reply. No event travels
 * faster than that, so none seems early that was not.
 */
record ServerClock(long offsetMicros) implements Clock {
  private static final long CALIBRATION_MICROS = 100_000;

  /** A parked thread can wake up milliseconds late, so a wait as short as this is spun. */
  private static final long SPIN_MICROS = 1_000;

  static ServerClock of(Connection connection) {
    long offset = Long.MIN_VALUE;
    long end = localMicros() + CALIBRATION_MICROS;
    do {
      Reply time = connection.call("TIME");
      long received = localMicros();
      offset =
          Math.max(offset, time.item(0).number() * 1_000_000 + time.item(1).number() - received);
    } while (localMicros() < end);
    return new ServerClock(offset);
  }

  @Override
  public long micros() {
    return localMicros() + offsetMicros;
  }

  @Override
  public void sleepUntil(long dueMicros) {
    for (long left = dueMicros - micros(); left > 0; left = dueMicros - micros()) {
      BenchException.throwIfInterrupted();
      if (left > SPIN_MICROS) {
        LockSupport.parkNanos((left - SPIN_MICROS) * 1_000);
      } else {
        Thread.onSpinWait();
      }
    }
  }

  private static long localMicros() {
    return System.nanoTime() / 1_000;
  }
}
