package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.text.Integers;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Consumer;

/** Encodes the numbers and strings of {@link RdbFormat} into an array, which a sink empties. */
final class RdbOutput {
  /** What one step writes of a long string. */
  static final int PIECE_BYTES = 32 << 10;

  /** A shorter string seldom shrinks, and every 32-bit integer is shorter. */
  private static final int MIN_COMPRESSED_BYTES = 21;

  private final byte[] array;
  private final ByteBuffer numbers;
  private final Slice filled = new Slice();
  private final Consumer<Slice> sink;
  private final LzfEncoder encoder = new LzfEncoder();
  private final boolean compresses;
  private int position;
  private long flushedBytes;
  private long savedBytes;

  /** How much has been written of the bytes that are being written in steps. */
  private int progress;

  RdbOutput(int bufferBytes, boolean compresses, Consumer<Slice> sink) {
    this.array = new byte[bufferBytes];
    this.numbers = ByteBuffer.wrap(array).order(ByteOrder.LITTLE_ENDIAN);
    this.compresses = compresses;
    this.sink = sink;
  }

  int progress() {
    return progress;
  }

  long writtenBytes() {
    return flushedBytes + position;
  }

  /** Grows by what has been written, as it was before compression. */
  long work() {
    return writtenBytes() + savedBytes;
  }

  void int8(int value) {
    array[reserve(1)] = (byte) value;
  }

  void int16(int value) {
    numbers.putShort(reserve(Short.BYTES), (short) value);
  }

  void int32(int value) {
    numbers.putInt(reserve(Integer.BYTES), value);
  }

  void int64(long value) {
    numbers.putLong(reserve(Long.BYTES), value);
  }

  /** Any unsigned number. */
  void length(long value) {
    if (value >>> 6 == 0) {
      int8((int) value);
    } else if (value >>> 14 == 0) {
      int8(RdbFormat.LENGTH_14_BITS | (int) (value >>> Byte.SIZE));
      int8((int) value);
    } else if (value >>> Integer.SIZE == 0) {
      int8(RdbFormat.LENGTH_32_BITS);
      int32(Integer.reverseBytes((int) value));
    } else {
      int8(RdbFormat.LENGTH_64_BITS);
      int64(Long.reverseBytes(value));
    }
  }

  void string(Bytes string) {
    boolean done;
    do {
      done = finishString(string);
    } while (!done);
  }

  /** Writes a string, or the next piece of a long one. Returns whether it is complete. */
  boolean finishString(Bytes string) {
    if (progress == 0) {
      if (string.length() < MIN_COMPRESSED_BYTES ? asInteger(string) : asCompressed(string)) {
        return true;
      }
      length(string.length());
    }
    return finishRaw(string);
  }

  /** Like {@link #finishString}, for the bytes alone. */
  boolean finishRaw(Bytes bytes) {
    int count = Math.min(PIECE_BYTES, bytes.length() - progress);
    raw(bytes, progress, count);
    progress = progress + count == bytes.length() ? 0 : progress + count;
    return progress == 0;
  }

  private boolean asInteger(Bytes string) {
    long value = Integers.parseOr(string, Long.MAX_VALUE);
    if (value == (byte) value) {
      int8(RdbFormat.STRING_INT8);
      int8((int) value);
    } else if (value == (short) value) {
      int8(RdbFormat.STRING_INT16);
      int16((int) value);
    } else if (value == (int) value) {
      int8(RdbFormat.STRING_INT32);
      int32((int) value);
    }
    return value == (int) value;
  }

  private boolean asCompressed(Bytes string) {
    Bytes compressed = compresses ? encoder.compress(string) : null;
    if (compressed == null) {
      return false;
    }
    int8(RdbFormat.STRING_LZF);
    length(compressed.length());
    length(string.length());
    raw(compressed);
    savedBytes += string.length() - compressed.length();
    return true;
  }

  void raw(Bytes bytes) {
    raw(bytes, 0, bytes.length());
  }

  private void raw(Bytes bytes, int from, int count) {
    for (int done = 0; done < count; ) {
      if (position == array.length) {
        flush();
      }
      int piece = Math.min(count - done, array.length - position);
      bytes.copyTo(from + done, array, position, piece);
      position += piece;
      done += piece;
    }
  }

  void flush() {
    int count = position;
    if (count > 0) {
      position = 0;
      flushedBytes += count;
      sink.accept(filled.wrap(array, 0, count));
    }
  }

  /** Hands the sink the last bytes. */
  void finish() {
    flush();
    encoder.release();
  }

  private int reserve(int bytes) {
    if (array.length - position < bytes) {
      flush();
    }
    position += bytes;
    return position - bytes;
  }
}
