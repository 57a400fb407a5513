package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Spool;

/**
 * The fields and values of a stream's entry, as one string. Numbers take seven bits to a byte, the
 * low ones first, with the high bit set in all bytes but the last.
 *
 * <pre>
 * number   how many strings follow: a field, its value, the next field, and so on
 * number   the length of a string, and then its bytes
 * </pre>
 */
public final class EntryFields {
  /** The most that the strings of an entry may take, counting one byte more for each. */
  public static final int MAX_BYTES = 1 << 30;

  private static final int DIGIT_BITS = 7;
  private static final int MORE = 1 << DIGIT_BITS;
  private static final int MAX_NUMBER_BYTES = 5;

  private EntryFields() {}

  /** Reads the strings of one entry in order. */
  public static final class Reader {
    private Bytes encoded = Bytes.EMPTY;
    private int at;
    private int count;

    Reader() {}

    Reader of(Bytes encoded) {
      this.encoded = encoded;
      at = 0;
      count = number();
      return this;
    }

    /** The number of strings, which is twice that of the fields. */
    public int count() {
      return count;
    }

    /** What the strings take with their lengths. */
    public int encodedBytes() {
      return encoded.length();
    }

    /** A place to {@link #resume} from, in any later reader of the same entry. */
    public int position() {
      return at;
    }

    public void resume(int position) {
      at = position;
    }

    /** A view that is void once the stream's cursor moves. */
    public Bytes next() {
      int length = number();
      at += length;
      return encoded.range(at - length, length);
    }

    private int number() {
      int number = 0;
      for (int shift = 0; ; shift += DIGIT_BITS) {
        int digit = encoded.byteAt(at++);
        number |= (digit & (MORE - 1)) << shift;
        if ((digit & MORE) == 0) {
          return number;
        }
      }
    }
  }

  /** Collects the strings of a new entry. A large one goes off the heap, so it must be closed. */
  public static final class Builder implements AutoCloseable {
    private final byte[] tail = new byte[2048];
    private final Slice tailView = new Slice();
    private final Spool start;
    private int tailLength;

    Builder(Chunks chunks) {
      start = new Spool(chunks);
    }

    Builder begin(int count) {
      tailLength = 0;
      number(count);
      return this;
    }

    public void add(Bytes string) {
      if (tail.length - tailLength < MAX_NUMBER_BYTES) {
        spill();
      }
      number(string.length());
      if (string.length() <= tail.length - tailLength) {
        string.copyTo(0, tail, tailLength, string.length());
        tailLength += string.length();
      } else {
        spill();
        start.append(string);
      }
    }

    private void number(int number) {
      int rest = number;
      for (; rest >= MORE; rest >>>= DIGIT_BITS) {
        tail[tailLength++] = (byte) (rest | MORE);
      }
      tail[tailLength++] = (byte) rest;
    }

    private void spill() {
      start.append(tailView.wrap(tail, 0, tailLength));
      tailLength = 0;
    }

    Bytes encoded() {
      if (start.isEmpty()) {
        return tailView.wrap(tail, 0, tailLength);
      }
      spill();
      return start.view(0, Math.toIntExact(start.size()));
    }

    @Override
    public void close() {
      start.clear();
    }
  }
}
