package dev.ebb.client;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;

/** One array that holds what all clients sent in this turn, so that none needs its own buffer. */
public final class Arrivals {
  private static final int CAPACITY = 512 << 10;

  /** What one client may take of it, which also bounds that client's share of a turn. */
  public static final int MAX_BYTES_PER_CLIENT = 128 << 10;

  private final byte[] array = new byte[CAPACITY];
  private int filled;

  /** Extends a client's arrival, if it is empty or ends where the free room starts. */
  boolean tryAppend(Bytes bytes, Slice arrival) {
    int held = arrival.length();
    if ((held > 0 && arrival.offset() + held != filled)
        || bytes.length() > Math.min(CAPACITY - filled, MAX_BYTES_PER_CLIENT - held)) {
      return false;
    }
    bytes.copyTo(0, array, filled, bytes.length());
    arrival.wrap(array, filled - held, held + bytes.length());
    filled += bytes.length();
    return true;
  }

  /** Takes no more until the reset: a command that polls the sockets must not add to it. */
  public void seal() {
    filled = CAPACITY;
  }

  /** Makes all the room free again. Every inbox must have consumed or spooled its arrival. */
  public void reset() {
    filled = 0;
  }
}
