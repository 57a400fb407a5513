package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;

/**
 * The packing of sets of integers.
 *
 * <pre>
 * intset   4 bytes of width, 4 of count, and ascending signed integers of that width
 * </pre>
 */
final class Intset extends Packed {
  private final int width;
  private long last;

  Intset(RdbInput input, Bytes bytes) throws RdbException {
    super(input, bytes);
    width = (int) unsigned(Integer.BYTES);
    check(width == 2 || width == 4 || width == 8, "its integers have an unknown width");
    check(unsigned(Integer.BYTES) * width == remaining(), "its header gives another count");
  }

  @Override
  boolean hasNext() {
    return remaining() > 0;
  }

  @Override
  void decode(Item item) throws RdbException {
    long value = signed(width);
    check(itemsRead() == 0 || value > last, "its integers do not ascend");
    last = value;
    item.setInteger(value);
  }
}
