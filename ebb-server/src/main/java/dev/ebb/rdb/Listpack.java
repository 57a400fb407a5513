package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;

/**
 * The packing of Redis 7 and later, and of all streams.
 *
 * <pre>
 * listpack   4 bytes of size, 2 of count or 0xFFFF, items, 0xFF
 * item       0xxxxxxx                    an integer
 *            110xxxxx xxxxxxxx           a signed integer
 *            0xF1 to 0xF4                a signed integer of 2, 3, 4 or 8 bytes follows
 *            10xxxxxx                    that many bytes follow
 *            1110xxxx xxxxxxxx           likewise
 *            0xF0 and 4 bytes            likewise
 *            and then the size of all that, big-endian, in bytes of 7 bits: 0xxxxxxx 1xxxxxxx ...
 * </pre>
 */
final class Listpack extends Packed {
  static final int MANY = 0xFFFF;
  static final int SHORT_STRING = 0x80;
  static final int INT13 = 0xC0;
  static final int MEDIUM_STRING = 0xE0;
  static final int LONG_STRING = 0xF0;
  static final int INT16 = 0xF1;
  static final int INT32 = 0xF3;
  static final int INT64 = 0xF4;

  private final long count;

  Listpack(RdbInput input, Bytes bytes) throws RdbException {
    super(input, bytes);
    checkSize();
    long stated = unsigned(Short.BYTES);
    count = stated == MANY ? UNCOUNTED : stated;
  }

  @Override
  boolean hasNext() throws RdbException {
    return !isAtEndMark(count);
  }

  @Override
  void decode(Item item) throws RdbException {
    int start = position();
    int first = uint8();
    if (first < SHORT_STRING) {
      item.setInteger(first);
    } else if (first < INT13) {
      string(first - SHORT_STRING, item);
    } else if (first < MEDIUM_STRING) {
      item.setInteger((first << Byte.SIZE | uint8()) << 19 >> 19);
    } else if (first < LONG_STRING) {
      string((first - MEDIUM_STRING) << Byte.SIZE | uint8(), item);
    } else if (first == LONG_STRING) {
      string(unsigned(Integer.BYTES), item);
    } else {
      check(first <= INT64, "an item has an unknown form");
      item.setInteger(signed(first <= INT32 ? first - INT16 + 2 : Long.BYTES));
    }
    checkTrailer(position() - start);
  }

  /** Some sizes are written with a leading zero, so it is the value that tells where it ends. */
  private void checkTrailer(int size) throws RdbException {
    long stated = uint8();
    boolean wellFormed = stated < 0x80;
    for (int i = 0; i < 4 && stated < size; i++) {
      int next = uint8();
      wellFormed &= next >= 0x80;
      stated = stated << 7 | (next & 0x7F);
    }
    check(wellFormed && stated == size, "an item ends with another size than it has");
  }
}
