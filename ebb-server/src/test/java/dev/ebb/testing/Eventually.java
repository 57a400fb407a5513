package dev.ebb.testing;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Waits for other processes, whose clocks a test cannot move. */
public final class Eventually {
  /** Only ends a test that would otherwise hang. */
  private static final Duration GIVE_UP = Duration.ofSeconds(90);

  private static final Duration PAUSE = Duration.ofMillis(20);

  /** Fails until what it checks has come true. */
  @FunctionalInterface
  public interface Check {
    void run() throws IOException;
  }

  private Eventually() {}

  public static void holds(Check check) throws IOException {
    long startNanos = System.nanoTime();
    while (true) {
      try {
        check.run();
        return;
      } catch (AssertionError | IOException | RuntimeException notYet) {
        if (System.nanoTime() - startNanos > GIVE_UP.toNanos()) {
          throw notYet;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }
}
