package dev.ebb.store.bytes;

import java.nio.charset.StandardCharsets;

/**
 * A byte string that is read where it lies, on or off the heap. It may be hundreds of megabytes
 * long. Most are views, so copy one before keeping it past the command that produced it.
 */
public interface Bytes {
  Bytes EMPTY = of(new byte[0]);

  int length();

  byte byteAt(int index);

  /** Copies {@code count} bytes, starting at {@code from}, to {@code target[at]} onwards. */
  void copyTo(int from, byte[] target, int at, int count);

  /** The first eight bytes, little-endian, with zeros past the end. */
  default long firstWord() {
    long word = 0;
    for (int i = Math.min(length(), Long.BYTES) - 1; i >= 0; i--) {
      word = word << Byte.SIZE | Byte.toUnsignedLong(byteAt(i));
    }
    return word;
  }

  /** A view of {@code count} bytes, starting at {@code from}. */
  default Bytes range(int from, int count) {
    return new Range(this, from, count);
  }

  /** A copy on the heap, for strings known to be short. */
  default byte[] toArray() {
    byte[] copy = new byte[length()];
    copyTo(0, copy, 0, copy.length);
    return copy;
  }

  /** A copy with one char for each byte, which loses nothing of a binary string. */
  default String toLatin1() {
    return new String(toArray(), StandardCharsets.ISO_8859_1);
  }

  default boolean contentEquals(Bytes other) {
    return length() == other.length() && compare(this, other) == 0;
  }

  /** Compares in the order of a dictionary, with bytes unsigned. */
  static int compare(Bytes first, Bytes second) {
    return Pieces.compare(first, second);
  }

  static Slice of(byte[] array) {
    return new Slice().wrap(array, 0, array.length);
  }

  /** The inverse of {@link #toLatin1()}. */
  static Slice ofLatin1(String text) {
    return of(text.getBytes(StandardCharsets.ISO_8859_1));
  }
}
