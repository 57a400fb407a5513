package dev.ebb.store.bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** A reusable view of part of an array: the form of {@link Bytes} that the fast paths know. */
public final class Slice implements Bytes {
  private static final byte[] NOTHING = {};
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private byte[] array = NOTHING;
  private int offset;
  private int length;

  /** Points this view at other bytes, and returns it. */
  public Slice wrap(byte[] array, int offset, int length) {
    this.array = array;
    this.offset = offset;
    this.length = length;
    return this;
  }

  public byte[] array() {
    return array;
  }

  public int offset() {
    return offset;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public byte byteAt(int index) {
    return array[offset + index];
  }

  /** The eight bytes from {@code index} on, little-endian. */
  public long longAt(int index) {
    return longAt(array, offset + index);
  }

  /** Eight bytes of an array, little-endian. */
  public static long longAt(byte[] array, int index) {
    return (long) LONGS.get(array, index);
  }

  @Override
  public void copyTo(int from, byte[] target, int at, int count) {
    System.arraycopy(array, offset + from, target, at, count);
  }

  @Override
  public long firstWord() {
    if (array.length - offset < Long.BYTES) {
      return Bytes.super.firstWord();
    }
    return length >= Long.BYTES ? longAt(0) : longAt(0) & ~(-1L << (length * Byte.SIZE));
  }
}
