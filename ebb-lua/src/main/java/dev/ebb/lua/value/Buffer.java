package dev.ebb.lua.value;

import java.util.Arrays;

/** Builds a string within the script's limits. */
public final class Buffer extends LuaObject {
  private final Meter meter;
  private byte[] bytes = new byte[48];
  private int length;

  public Buffer(Meter meter) {
    this.meter = meter;
  }

  public int length() {
    return length;
  }

  public void add(int oneByte) {
    makeRoom(1);
    bytes[length++] = (byte) oneByte;
  }

  public void add(byte[] source, int from, int to) {
    makeRoom(to - from);
    System.arraycopy(source, from, bytes, length, to - from);
    length += to - from;
  }

  public void add(LuaString string) {
    add(string.bytes(), 0, string.length());
  }

  public void add(String latin1) {
    makeRoom(latin1.length());
    for (int at = 0; at < latin1.length(); at++) {
      bytes[length++] = (byte) latin1.charAt(at);
    }
  }

  /** Adds a byte so many times; not at all if the count is negative. */
  public void repeat(int oneByte, int count) {
    if (count > 0) {
      makeRoom(count);
      Arrays.fill(bytes, length, length + count, (byte) oneByte);
      length += count;
    }
  }

  /** Adds the low bytes of an integer. Those beyond the eighth are zero. */
  public void addInteger(long value, int size, boolean bigEndian) {
    for (int i = 0; i < size; i++) {
      int place = bigEndian ? size - 1 - i : i;
      add(place < Long.BYTES ? (int) (value >>> (8 * place)) : 0);
    }
  }

  public LuaString build() {
    return LuaString.copyOf(bytes, 0, length, meter);
  }

  private void makeRoom(int count) {
    if (count > bytes.length - length) {
      grow((long) length + count);
    }
  }

  private void grow(long needed) {
    LuaString.checkLength(needed);
    int capacity = (int) Math.min(LuaString.MAX_BYTES, Math.max(needed, 2L * bytes.length));
    meter.charge(capacity);
    bytes = Arrays.copyOf(bytes, capacity);
  }

  @Override
  protected long measure(Census census) {
    return bytes.length;
  }
}
