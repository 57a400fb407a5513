package dev.ebb.store.rows;

import dev.ebb.store.memory.Memory;

/**
 * A view of a {@link Node} whose items are children.
 *
 * <pre>
 * offset  bytes   field of a child
 *      0  4       its handle
 *      4  4       the number of rows below it, unsigned
 *      8  8 each  its bound: key words that none of its rows is below, and no earlier row above
 * </pre>
 *
 * The first child's bound has no meaning.
 */
final class Branch {
  private static final int MAX_CHILDREN = 254;
  private static final int ROWS = 4;
  private static final int BOUND = 8;

  private final Memory memory;
  private final Shape shape;
  final int childBytes;

  private long items;

  private int count;

  Branch(Memory memory, Shape shape) {
    this.memory = memory;
    this.shape = shape;
    this.childBytes = BOUND + Shape.wordOffset(shape.keyWords());
  }

  /** A branch has room for one more, which it holds until it is split. */
  int maxChildren() {
    return Math.min(MAX_CHILDREN, Nodes.MAX_ITEM_BYTES / childBytes - 1);
  }

  Branch at(long node) {

    items = Node.items(node);

    count = Node.count(memory, node);
    return this;
  }

  int count() {
    return count;
  }

  private long childAddress(int slot) {
    return items + (long) slot * childBytes;
  }

  int child(int slot) {
    return memory.getInt(childAddress(slot));
  }

  void setChild(int slot, int child) {
    memory.putInt(childAddress(slot), child);
  }

  long rows(int slot) {
    return Integer.toUnsignedLong(memory.getInt(childAddress(slot) + ROWS));
  }

  void setRows(int slot, long rows) {
    memory.putInt(childAddress(slot) + ROWS, (int) rows);
  }

  long rowsBefore(int slot) {
    long rows = 0;
    for (int i = 0; i < slot; i++) {
      rows += rows(i);
    }
    return rows;
  }

  long boundAddress(int slot) {
    return childAddress(slot) + BOUND;
  }

  /** Copies a bound from another, or from the start of a row. */
  void setBound(int slot, long source) {
    memory.copy(source, boundAddress(slot), childBytes - BOUND);
  }

  long firstWordOfBound(int slot) {
    return memory.getLong(items, slot * childBytes + BOUND);
  }

  /**
   * The last child whose bound starts below a word, or else the first. It uses arithmetic where a
   * search would branch, since half of those branches would be mispredicted.
   */
  int lastBelow(long word) {
    int low = 0;
    for (int left = count; left > 1; left -= left >>> 1) {
      int half = left >>> 1;
      long bound = firstWordOfBound(low + half);
      long borrow = (~bound & word) | ((~bound | word) & (bound - word));
      low += half & (int) (borrow >> 63);
    }
    return low;
  }

  /**
   * Like {@link #lastBelow}, for words that are spread evenly over the branch's range. A good guess
   * reads one or two cache lines, where halving would read six, each after the other.
   */
  int lastBelow(long word, long lowest, long highest) {
    double share = (double) (word - lowest) / (double) (highest - lowest + 1);
    int slot = Math.max(0, Math.min(count - 1, (int) (share * count)));
    while (slot > 0 && Long.compareUnsigned(firstWordOfBound(slot), word) >= 0) {
      slot--;
    }
    while (slot + 1 < count && Long.compareUnsigned(firstWordOfBound(slot + 1), word) < 0) {
      slot++;
    }
    return slot;
  }

  int compareBound(int slot, Row key) {
    return shape.compareWords(memory, childAddress(slot) + BOUND, key);
  }
}
