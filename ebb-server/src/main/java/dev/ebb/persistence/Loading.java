package dev.ebb.persistence;

import dev.ebb.store.time.Time;

/** How far the data has been loaded. Until all of it has, clients get LOADING. */
public final class Loading {
  private final Time time;
  private boolean on;
  private long startMillis;
  private long startSteadyMillis;
  private long totalBytes;
  private long loadedBytes;
  private long lastKeys;

  Loading(Time time) {
    this.time = time;
  }

  void begin(long totalBytes) {
    on = true;
    startMillis = time.nowMillis();
    startSteadyMillis = time.steadyMillis();
    this.totalBytes = totalBytes;
    loadedBytes = 0;
    lastKeys = 0;
  }

  void advanceTo(long bytes) {
    loadedBytes = bytes;
  }

  /** Counts keys that came from a snapshot. */
  void addKeys(long keys) {
    lastKeys += keys;
  }

  void end() {
    on = false;
  }

  public boolean isOn() {
    return on;
  }

  public long startMillis() {
    return startMillis;
  }

  public long elapsedMillis() {
    return time.steadyMillis() - startSteadyMillis;
  }

  public long totalBytes() {
    return totalBytes;
  }

  public long loadedBytes() {
    return loadedBytes;
  }

  public double percent() {
    return totalBytes == 0 ? 100 : 100.0 * (double) loadedBytes / (double) totalBytes;
  }

  public long secondsLeft() {
    return loadedBytes == 0 ? 1 : (long) ((double) elapsedMillis() / 1000 * (100 / percent() - 1));
  }

  public long lastKeys() {
    return lastKeys;
  }
}
