package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;

/**
 * The packing of Redis 2.6 to 6.2.
 *
 * <pre>
 * ziplist   4 bytes of size, 4 of the last item's offset, 2 of count or 0xFFFF, items, 0xFF
 * item      the size of the item before it: a byte, or 0xFE and 4 bytes; and then
 *           00xxxxxx                        that many bytes follow
 *           01xxxxxx xxxxxxxx               likewise
 *           10...... and 4 big-endian       likewise
 *           0xFE, 0xC0, 0xF0, 0xD0, 0xE0    a signed integer of 1, 2, 3, 4 or 8 bytes follows
 *           0xF1 to 0xFD                    the integers 0 to 12
 * </pre>
 */
final class Ziplist extends Packed {
  private static final int MANY = 0xFFFF;
  private static final int LONG_SIZE = 0xFE;
  private static final int ZERO = 0xF1;
  private static final int TWELVE = 0xFD;

  private final long statedLastStart;
  private final long count;
  private int lastStart;

  Ziplist(RdbInput input, Bytes bytes) throws RdbException {
    super(input, bytes);
    checkSize();
    statedLastStart = unsigned(Integer.BYTES);
    long stated = unsigned(Short.BYTES);
    count = stated == MANY ? UNCOUNTED : stated;
    lastStart = position();
  }

  @Override
  boolean hasNext() throws RdbException {
    boolean atEnd = isAtEndMark(count);
    check(!atEnd || lastStart == statedLastStart, "its header points at another last item");
    return !atEnd;
  }

  @Override
  void decode(Item item) throws RdbException {
    int sizeBefore = position() - lastStart;
    lastStart = position();
    int stated = uint8();
    check(
        sizeBefore == (stated == LONG_SIZE ? unsigned(Integer.BYTES) : stated),
        "an item gives another size for the one before it");
    int first = uint8();
    switch (first >>> 6) {
      case 0 -> string(first, item);
      case 1 -> string((first & 0x3F) << Byte.SIZE | uint8(), item);
      case 2 -> string(Long.reverseBytes(unsigned(Integer.BYTES)) >>> Integer.SIZE, item);
      default -> item.setInteger(integerAfter(first));
    }
  }

  private long integerAfter(int first) throws RdbException {
    return switch (first) {
      case 0xFE -> signed(1);
      case 0xC0 -> signed(2);
      case 0xF0 -> signed(3);
      case 0xD0 -> signed(4);
      case 0xE0 -> signed(8);
      default -> {
        check(first >= ZERO && first <= TWELVE, "an item has an unknown form");
        yield first - ZERO;
      }
    };
  }
}
