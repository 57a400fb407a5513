package dev.ebb.client;

import java.util.List;

/** Bounds the names that clients have the server keep on the heap, as for WATCH or BLPOP. */
public final class HeapBudget {
  /** What the sets and maps hold for one name, beside its bytes. */
  private static final int OVERHEAD_BYTES = 320;

  private long freeBytes;

  public HeapBudget(long bytes) {
    freeBytes = bytes;
  }

  public boolean hasRoomFor(List<String> names) {
    return names.stream().mapToLong(HeapBudget::costOf).sum() <= freeBytes;
  }

  public void charge(String name) {
    freeBytes -= costOf(name);
  }

  public void refund(String name) {
    freeBytes += costOf(name);
  }

  /** For what is kept beside a name. A negative amount is a refund. */
  void chargeBytes(long bytes) {
    freeBytes -= bytes;
  }

  private static long costOf(String name) {
    return OVERHEAD_BYTES + (long) name.length();
  }
}
