package dev.ebb.store.bytes;

/** A part of another byte string. */
record Range(Bytes whole, int start, int length) implements Bytes {
  @Override
  public byte byteAt(int index) {
    return whole.byteAt(start + index);
  }

  @Override
  public void copyTo(int from, byte[] target, int at, int count) {
    whole.copyTo(start + from, target, at, count);
  }
}
