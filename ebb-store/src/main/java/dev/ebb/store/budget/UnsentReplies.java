package dev.ebb.store.budget;

/**
 * What the network's own buffers hold on its way out. It lies outside the pages, in the room that
 * the ceiling leaves to the JVM, so it has a bound and cannot give way.
 */
public final class UnsentReplies {
  private static final long MOST_BYTES = 8 << 20;

  private final long mostBytes;
  private long bytes;

  UnsentReplies(long ceilingBytes) {
    mostBytes = Math.min(MOST_BYTES, ceilingBytes / 32);
  }

  public void add(long change) {
    bytes += change;
  }

  public long bytes() {
    return bytes;
  }

  public boolean hasRoom() {
    return bytes < mostBytes;
  }
}
