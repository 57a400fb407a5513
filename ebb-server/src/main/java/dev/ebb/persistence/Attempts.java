package dev.ebb.persistence;

import dev.ebb.store.time.Time;

/** How the saves, or the rewrites, have gone. */
public final class Attempts {
  /** The duration of an attempt that has not been made. */
  public static final long NONE = -1;

  private final Time time;
  private boolean running;
  private long count;
  private long failuresInARow;
  private long startMillis;
  private long endMillis;
  private long lastMillis = NONE;

  Attempts(Time time) {
    this.time = time;
  }

  void begin() {
    running = true;
    count++;
    startMillis = time.steadyMillis();
  }

  void succeed() {
    failuresInARow = 0;
    end();
  }

  void fail() {
    failuresInARow++;
    end();
  }

  void cancel() {
    running = false;
  }

  private void end() {
    time.tick();
    running = false;
    endMillis = time.steadyMillis();
    lastMillis = endMillis - startMillis;
  }

  public boolean isRunning() {
    return running;
  }

  public long count() {
    return count;
  }

  public boolean hasFailed() {
    return failuresInARow > 0;
  }

  public long failuresInARow() {
    return failuresInARow;
  }

  public long lastMillis() {
    return lastMillis;
  }

  public long runningMillis() {
    return running ? time.steadyMillis() - startMillis : NONE;
  }

  long millisSinceEnd() {
    return time.steadyMillis() - endMillis;
  }
}
