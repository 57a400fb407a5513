package dev.ebb.store.memory;

import dev.ebb.store.bytes.Bytes;

/** A reusable view of adjacent off-heap bytes. It is void once they move or are freed. */
public final class Span implements Bytes {
  private final Memory memory;
  private long address;
  private int length;

  public Span(Memory memory) {
    this.memory = memory;
  }

  /** Points this view at other bytes, and returns it. */
  public Span wrap(long address, int length) {
    this.address = address;
    this.length = length;
    return this;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public byte byteAt(int index) {
    return memory.getByte(address + index);
  }

  @Override
  public void copyTo(int from, byte[] target, int at, int count) {
    memory.read(address + from, target, at, count);
  }
}
