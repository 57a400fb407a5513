package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Encodes the items of a {@link Listpack} into a small buffer. */
final class ListpackWriter {
  static final int HEADER_BYTES = Integer.BYTES + Short.BYTES;

  private static final int SHORT_STRING_LIMIT = 1 << 6;
  private static final int MEDIUM_STRING_LIMIT = 1 << 12;
  private static final int INT13_LIMIT = 1 << 12;
  private static final int TRAILER_BITS = 7;

  private final ByteBuffer buffer;
  private final Slice view = new Slice();

  ListpackWriter(int capacity) {
    buffer = ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** What a string of this length takes as an item. */
  static long itemBytes(int length) {
    long size = (long) stringHeadBytes(length) + length;
    return size + trailerBytes(size);
  }

  private static int stringHeadBytes(int length) {
    if (length < MEDIUM_STRING_LIMIT) {
      return length < SHORT_STRING_LIMIT ? 1 : 2;
    }
    return 1 + Integer.BYTES;
  }

  /** Readers work this out for themselves, so it has to be their rule to the byte. */
  private static int trailerBytes(long size) {
    int bytes = 1;
    while (size >>> (TRAILER_BITS * bytes) != 0) {
      bytes++;
    }
    return bytes;
  }

  int size() {
    return buffer.position();
  }

  /** Leaves room for {@link #fillHeader}. */
  void begin() {
    buffer.position(HEADER_BYTES);
  }

  void fillHeader(long totalBytes, long items) {
    buffer
        .putInt(0, (int) totalBytes)
        .putShort(Integer.BYTES, (short) Math.min(items, Listpack.MANY));
  }

  void end() {
    put(Packed.END_MARK);
  }

  /** Empties the buffer, and returns what it held, which is void after the next item. */
  Bytes take() {
    view.wrap(buffer.array(), 0, size());
    buffer.clear();
    return view;
  }

  void integer(long value) {
    int start = size();
    if (value >= 0 && value < Listpack.SHORT_STRING) {
      put(value);
    } else if (value >= -INT13_LIMIT && value < INT13_LIMIT) {
      put(Listpack.INT13 | ((value >> Byte.SIZE) & 0x1F));
      put(value);
    } else if (value == (int) value) {
      buffer.put((byte) Listpack.INT32).putInt((int) value);
    } else {
      buffer.put((byte) Listpack.INT64).putLong(value);
    }
    trailer(size() - start);
  }

  void string(Bytes string) {
    beginString(string.length());
    string.copyTo(0, buffer.array(), size(), string.length());
    buffer.position(size() + string.length());
    endString(string.length());
  }

  /** With {@link #endString}, for a string whose bytes go past the buffer. */
  void beginString(int length) {
    if (length < SHORT_STRING_LIMIT) {
      put(Listpack.SHORT_STRING | length);
    } else if (length < MEDIUM_STRING_LIMIT) {
      put(Listpack.MEDIUM_STRING | (length >> Byte.SIZE));
      put(length);
    } else {
      buffer.put((byte) Listpack.LONG_STRING).putInt(length);
    }
  }

  void endString(int length) {
    trailer((long) stringHeadBytes(length) + length);
  }

  private void trailer(long size) {
    int last = trailerBytes(size) - 1;
    put(size >>> (TRAILER_BITS * last));
    for (int i = last - 1; i >= 0; i--) {
      put((size >>> (TRAILER_BITS * i)) | 0x80);
    }
  }

  private void put(long lowByte) {
    buffer.put((byte) lowByte);
  }
}
