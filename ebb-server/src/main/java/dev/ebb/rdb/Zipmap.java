package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;

/**
 * The packing of hashes before Redis 2.6.
 *
 * <pre>
 * zipmap   a byte that counts the pairs, or 254 for many; pairs; 0xFF
 * pair     length, field, length, a byte that counts unused bytes, value, the unused bytes
 * length   a byte, or 254 and 4 bytes
 * </pre>
 */
final class Zipmap extends Packed {
  private static final int LARGE = 254;

  private final long count;

  Zipmap(RdbInput input, Bytes bytes) throws RdbException {
    super(input, bytes);
    int pairs = uint8();
    count = pairs == LARGE ? UNCOUNTED : 2L * pairs;
  }

  @Override
  boolean hasNext() throws RdbException {
    return !isAtEndMark(count);
  }

  @Override
  void decode(Item item) throws RdbException {
    int first = uint8();
    long length = first == LARGE ? unsigned(Integer.BYTES) : first;
    int unusedBytes = itemsRead() % 2 == 0 ? 0 : uint8();
    string(length, item);
    skip(unusedBytes);
  }
}
