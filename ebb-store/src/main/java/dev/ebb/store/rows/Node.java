package dev.ebb.store.rows;

import dev.ebb.store.memory.Memory;

/**
 * The layout that leaves and branches share. Packed rows are one leaf.
 *
 * <pre>
 * offset  bytes  field
 *      0      2  the number of items: rows, or children
 *      2      2  the bytes that they take
 *      4         items, without gaps
 * </pre>
 */
final class Node {
  static final int HEADER_BYTES = 4;

  private static final int BYTES = 2;

  private Node() {}

  static int count(Memory memory, long node) {
    return memory.getShort(node);
  }

  static int bytes(Memory memory, long node) {
    return memory.getShort(node + BYTES);
  }

  static long items(long node) {
    return node + HEADER_BYTES;
  }

  static void clear(Memory memory, long node) {
    memory.putInt(node, 0);
  }

  /**
   * Puts a gap of {@code added} bytes in place of {@code removed} bytes, {@code at} bytes into the
   * items. The node must have room for both its old and its new size.
   */
  static void splice(Memory memory, long node, int at, int removed, int added, int countChange) {
    int bytes = bytes(memory, node);
    if (removed != added && at + removed < bytes) {
      memory.copy(items(node) + at + removed, items(node) + at + added, bytes - at - removed);
    }
    memory.putShort(node, (short) (count(memory, node) + countChange));
    memory.putShort(node + BYTES, (short) (bytes - removed + added));
  }
}
