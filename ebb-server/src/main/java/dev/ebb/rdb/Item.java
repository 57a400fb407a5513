package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.text.Integers;

/** A reusable view of one item of a {@link Packed} string: some of its bytes, or an integer. */
final class Item {
  private final Slice view = new Slice();
  private final byte[] digits = new byte[Integers.MAX_LENGTH];
  private Bytes bytes = Bytes.EMPTY;
  private boolean isInteger;
  private long integer;

  void setInteger(long value) {
    isInteger = true;
    integer = value;
  }

  void setRange(Bytes whole, int from, int count) {
    isInteger = false;
    bytes =
        whole instanceof Slice slice
            ? view.wrap(slice.array(), slice.offset() + from, count)
            : whole.range(from, count);
  }

  boolean isInteger() {
    return isInteger;
  }

  long integer() {
    return integer;
  }

  /** The item as clients see it: an integer stands for its digits. */
  Bytes bytes() {
    return isInteger ? view.wrap(digits, 0, Integers.format(integer, digits, 0)) : bytes;
  }
}
