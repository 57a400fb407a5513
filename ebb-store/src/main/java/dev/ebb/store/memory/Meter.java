package dev.ebb.store.memory;

/** Counts the bytes held for one purpose. */
public final class Meter {
  private long bytes;

  public void add(long change) {
    bytes += change;
  }

  public long bytes() {
    return bytes;
  }
}
