package dev.ebb.store.bytes;

import java.util.random.RandomGenerator;

/**
 * A 64-bit hash under secret keys, so that whoever chooses the names of keys cannot make them
 * collide. Each step multiplies two words, both masked by a secret, and folds the 128-bit product.
 */
public final class KeyedHash {
  private static final int PIECE_BYTES = 256;

  private final long startSecret;
  private final long wordSecret;
  private final long stateSecret;
  private final long lengthSecret;
  private final byte[] scratch = new byte[PIECE_BYTES];
  private final Slice piece = new Slice();

  public KeyedHash(RandomGenerator random) {
    startSecret = random.nextLong();
    wordSecret = random.nextLong();
    stateSecret = random.nextLong();
    lengthSecret = random.nextLong();
  }

  /** The hash depends on the content alone, not on where it lies. */
  public long of(Bytes bytes) {
    if (bytes instanceof Slice slice && slice.length() <= PIECE_BYTES) {
      return absorb(slice, startSecret);
    }
    return inPieces(bytes);
  }

  private long inPieces(Bytes bytes) {
    long state = startSecret;
    int done = 0;
    do {
      int count = Math.min(PIECE_BYTES, bytes.length() - done);
      bytes.copyTo(done, scratch, 0, count);
      state = absorb(piece.wrap(scratch, 0, count), state);
      done += count;
    } while (done < bytes.length());
    return state;
  }

  private long absorb(Slice slice, long start) {
    int length = slice.length();
    long state = start;
    long first = 0;
    long second = 0;
    if (length >= Long.BYTES) {
      for (int at = 0; at + 16 < length; at += 16) {
        state = fold(slice.longAt(at) ^ wordSecret, slice.longAt(at + 8) ^ state);
      }
      // The last two words may overlap each other and those before; the length tells such apart.
      first = slice.longAt(Math.max(0, length - 16));
      second = slice.longAt(length - 8);
    } else {
      first = slice.firstWord();
    }
    state = fold(first ^ wordSecret, second ^ state);
    return fold(state ^ stateSecret, length ^ lengthSecret);
  }

  private static long fold(long x, long y) {
    return Math.multiplyHigh(x, y) ^ (x * y);
  }
}
