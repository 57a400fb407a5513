package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.type.TemporaryValue;
import dev.ebb.text.Integers;
import java.io.IOException;
import java.util.Arrays;

/**
 * Reads a string in steps, and holds it until it is cleared: a short one in an array, a long one
 * off the heap. Memory is taken as the bytes come, whatever length was announced.
 *
 * <p>LZF is decoded here, since libraries want all of the input and the output in arrays:
 *
 * <pre>
 * 000lllll                      l + 1 bytes follow
 * lllddddd dddddddd             repeat l + 2 bytes from d + 1 bytes back
 * 111ddddd llllllll dddddddd    repeat l + 9 bytes
 * </pre>
 */
final class StringReader {
  private static final int PIECE_BYTES = 32 << 10;
  private static final int LZF_WINDOW_BYTES = 8 << 10;
  private static final int LZF_LONGEST_RUN = 264;
  private static final int MAX_BYTES = Integer.MAX_VALUE - 2 * PIECE_BYTES;

  private enum State {
    CLEAR,
    PLAIN,
    COMPRESSED,
    COMPLETE
  }

  private final RdbInput input;
  private final TemporaryValue spill;
  private final Slice view = new Slice();
  private byte[] array = new byte[Integers.MAX_LENGTH];
  private State state = State.CLEAR;
  private int length;
  private int done;

  /** How many of the array's first bytes are earlier output, which LZF may refer to. */
  private int history;

  private long compressedEnd;

  StringReader(RdbInput input, TemporaryValue spill) {
    this.input = input;
    this.spill = spill;
  }

  /** Reads a piece, unless the string is complete. Returns whether it is now. */
  boolean finish() throws IOException {
    if (state == State.CLEAR) {
      begin();
    }
    if (state != State.COMPLETE) {
      readPiece();
    }
    return state == State.COMPLETE;
  }

  /** The complete string. The view outlasts compaction. */
  Bytes bytes() {
    return isSpilled() ? spill.string() : view;
  }

  boolean isSpilled() {
    return length > PIECE_BYTES;
  }

  /** The value that holds a string which {@link #isSpilled}. */
  TemporaryValue spill() {
    return spill;
  }

  /** Lets go of the string, so that {@link #finish} starts on the next. */
  void clear() {
    state = State.CLEAR;
    spill.close();
  }

  private void begin() throws IOException {
    int first = input.uint8();
    switch (first) {
      case RdbFormat.STRING_INT8 -> holdDigits((byte) input.uint8());
      case RdbFormat.STRING_INT16 -> holdDigits(input.int16());
      case RdbFormat.STRING_INT32 -> holdDigits(input.int32());
      case RdbFormat.STRING_LZF -> {
        long compressedBytes = input.length();
        expect(State.COMPRESSED, input.length());
        compressedEnd = input.offset() + input.withinInput(compressedBytes);
      }
      default -> expect(State.PLAIN, input.withinInput(input.lengthAfter(first)));
    }
  }

  private void holdDigits(int value) {
    length = Integers.format(value, array, 0);
    view.wrap(array, 0, length);
    state = State.COMPLETE;
  }

  private void expect(State form, long bytes) throws RdbException {
    if (bytes < 0 || bytes > MAX_BYTES) {
      throw input.fault("a string of " + Long.toUnsignedString(bytes) + " bytes is too long");
    }
    state = form;
    length = (int) bytes;
    done = 0;
    history = 0;
    int capacity = Math.min(length, LZF_WINDOW_BYTES + PIECE_BYTES + LZF_LONGEST_RUN);
    if (array.length < capacity) {
      array = new byte[Math.max(capacity, Math.min(2 * array.length, PIECE_BYTES))];
    }
  }

  private void readPiece() throws IOException {
    int count = Math.min(PIECE_BYTES, length - done);
    if (state == State.PLAIN) {
      input.read(array, 0, count);
    } else {
      count = decompress(count);
      input.spend(count);
    }
    view.wrap(array, history, count);
    if (isSpilled()) {
      spill.writeString(done, view);
    }
    done += count;
    if (done == length) {
      if (state == State.COMPRESSED && input.offset() != compressedEnd) {
        throw badCompression();
      }
      state = State.COMPLETE;
    } else if (state == State.COMPRESSED) {
      System.arraycopy(array, history + count - LZF_WINDOW_BYTES, array, 0, LZF_WINDOW_BYTES);
      history = LZF_WINDOW_BYTES;
    }
  }

  /** Decodes whole runs until it has at least {@code wanted} bytes. Returns how many it has. */
  private int decompress(int wanted) throws IOException {
    int end = history + length - done;
    int at = history;
    while (at < history + wanted) {
      int control = input.uint8();
      int run = control >>> 5;
      int count = run == 0 ? control + 1 : run + 2 + (run == 7 ? input.uint8() : 0);
      int distance = run == 0 ? 0 : ((control & 0x1F) << Byte.SIZE | input.uint8()) + 1;
      if (count > end - at || distance > at || input.offset() > compressedEnd) {
        throw badCompression();
      }
      if (run == 0) {
        input.read(array, at, count);
      } else {
        repeat(at, distance, count);
      }
      at += count;
    }
    return at - history;
  }

  /** A run may overlap its source, and then repeats what it has itself just written. */
  private void repeat(int at, int distance, int count) {
    if (distance == 1) {
      Arrays.fill(array, at, at + count, array[at - 1]);
      return;
    }
    for (int copied = 0; copied < count; copied += distance) {
      System.arraycopy(
          array, at - distance, array, at + copied, Math.min(distance, count - copied));
    }
  }

  private RdbException badCompression() {
    return input.fault("a compressed string is malformed");
  }
}
