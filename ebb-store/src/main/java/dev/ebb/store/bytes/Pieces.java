package dev.ebb.store.bytes;

import java.util.Arrays;

/** Walks a byte string of any length through a small array. */
public final class Pieces {
  private static final int PIECE_BYTES = 4096;

  private Pieces() {}

  /** Takes the pieces of a string in order. */
  @FunctionalInterface
  public interface Sink {
    void accept(byte[] array, int offset, int length);
  }

  public static void forEach(Bytes bytes, Sink sink) {
    if (bytes instanceof Slice slice) {
      sink.accept(slice.array(), slice.offset(), slice.length());
      return;
    }
    byte[] piece = new byte[Math.min(PIECE_BYTES, bytes.length())];
    for (int left = bytes.length(); left > 0; left -= piece.length) {
      int count = Math.min(piece.length, left);
      bytes.copyTo(bytes.length() - left, piece, 0, count);
      sink.accept(piece, 0, count);
    }
  }

  /** Compares two strings of one length. */
  static boolean sameContent(Bytes first, Bytes second) {
    byte[] ofFirst = new byte[Math.min(PIECE_BYTES, first.length())];
    byte[] ofSecond = new byte[ofFirst.length];
    for (int left = first.length(); left > 0; left -= ofFirst.length) {
      int count = Math.min(ofFirst.length, left);
      first.copyTo(first.length() - left, ofFirst, 0, count);
      second.copyTo(first.length() - left, ofSecond, 0, count);
      if (!Arrays.equals(ofFirst, 0, count, ofSecond, 0, count)) {
        return false;
      }
    }
    return true;
  }
}
