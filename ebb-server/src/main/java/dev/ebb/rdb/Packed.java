package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import java.util.Locale;

/** A cursor in one of the strings into which Redis packs items. It checks all that it passes. */
abstract sealed class Packed permits Listpack, Ziplist, Zipmap, Intset {
  static final int END_MARK = 0xFF;

  /** The count in a header that leaves it to the end mark. */
  static final long UNCOUNTED = -1;

  private final RdbInput input;
  private final Bytes bytes;
  private int position;
  private long itemsRead;

  Packed(RdbInput input, Bytes bytes) {
    this.input = input;
    this.bytes = bytes;
  }

  static Packed open(Encoding.Packing packing, RdbInput input, Bytes bytes) throws RdbException {
    return switch (packing) {
      case LISTPACK -> new Listpack(input, bytes);
      case ZIPLIST -> new Ziplist(input, bytes);
      case ZIPMAP -> new Zipmap(input, bytes);
      case INTSET -> new Intset(input, bytes);
      case NONE -> throw new IllegalArgumentException();
    };
  }

  /** Whether an item is left. If none is, the end has been checked. */
  abstract boolean hasNext() throws RdbException;

  abstract void decode(Item item) throws RdbException;

  /** Points an item at the next one, which must be there, and returns it. */
  final Item next(Item item) throws RdbException {
    check(hasNext(), "it lacks an item");
    int start = position;
    decode(item);
    input.spend(Math.min(position - start, 1 << 20));
    itemsRead++;
    return item;
  }

  final long nextInteger(Item item) throws RdbException {
    check(next(item).isInteger(), "it has a string where an integer belongs");
    return item.integer();
  }

  final long itemsRead() {
    return itemsRead;
  }

  final int position() {
    return position;
  }

  final int remaining() {
    return bytes.length() - position;
  }

  /** Reads the size of the whole, which a header repeats. */
  final void checkSize() throws RdbException {
    check(unsigned(Integer.BYTES) == bytes.length(), "its header gives another size");
  }

  /** Whether the end mark comes next, as the last byte and after this many items. */
  final boolean isAtEndMark(long count) throws RdbException {
    if (peek() != END_MARK) {
      return false;
    }
    check(remaining() == 1, "it goes on after its end mark");
    check(count == UNCOUNTED || count == itemsRead, "its header gives another count");
    return true;
  }

  final int peek() throws RdbException {
    check(remaining() > 0, "it ends too early");
    return Byte.toUnsignedInt(bytes.byteAt(position));
  }

  final int uint8() throws RdbException {
    int value = peek();
    position++;
    return value;
  }

  /** A little-endian number of this many bytes. */
  final long unsigned(int size) throws RdbException {
    long value = 0;
    for (int i = 0; i < size; i++) {
      value |= (long) uint8() << (Byte.SIZE * i);
    }
    return value;
  }

  final long signed(int size) throws RdbException {
    int unused = Long.SIZE - Byte.SIZE * size;
    return unsigned(size) << unused >> unused;
  }

  final void string(long length, Item item) throws RdbException {
    int start = position;
    skip(length);
    item.setRange(bytes, start, (int) length);
  }

  final void skip(long count) throws RdbException {
    check(count <= remaining(), "an item reaches beyond its end");
    position += (int) count;
  }

  final void check(boolean condition, String otherwise) throws RdbException {
    if (!condition) {
      throw malformed(otherwise);
    }
  }

  final RdbException malformed(String cause) {
    String name = getClass().getSimpleName().toLowerCase(Locale.ROOT);
    return input.fault("the %s before it is malformed: %s".formatted(name, cause));
  }
}
