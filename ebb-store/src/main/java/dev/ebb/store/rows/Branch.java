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
  /** For {@link #lastBelow}: the branch is at an end of the tree. */
  static final long OPEN = 0;

  private static final int MAX_STEPS_FROM_GUESS = 10;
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
   * Where a word would lie if the bounds were evenly spread, as those of hashes are, and nearly
   * those of times and of most scores.
   */
  private int guess(long word, long lowest, long highest) {
    long low = (lowest == OPEN ? firstWordOfBound(Math.min(1, count - 1)) : lowest) >>> 1;
    long high = (highest == OPEN ? firstWordOfBound(count - 1) : highest) >>> 1;
    double share = (double) ((word >>> 1) - low) / (double) (high - low);
    return Math.max(0, Math.min(count - 1, (int) (share * count)));
  }

  /**
   * The last child whose bound starts below a word, or else the first. From a good guess that takes
   * one or two cache lines, where halving reads six, each after the other.
   *
   * @param lowest the first word of the branch's own bound, or {@link #OPEN}
   * @param highest that of the next branch's, or {@link #OPEN}
   */
  int lastBelow(long word, long lowest, long highest) {
    int slot = guess(word, lowest, highest);
    for (int step = 0; step < MAX_STEPS_FROM_GUESS; step++) {
      if (slot > 0 && !startsBelow(slot, word)) {
        slot--;
      } else if (slot + 1 < count && startsBelow(slot + 1, word)) {
        slot++;
      } else {
        return slot;
      }
    }
    return lastBelowByHalving(word);
  }

  private boolean startsBelow(int slot, long word) {
    return Long.compareUnsigned(firstWordOfBound(slot), word) < 0;
  }

  /** Uses arithmetic where a search would branch, since half of those would be mispredicted. */
  private int lastBelowByHalving(long word) {
    int low = 0;
    for (int left = count; left > 1; left -= left >>> 1) {
      int half = left >>> 1;
      long bound = firstWordOfBound(low + half);
      long borrow = (~bound & word) | ((~bound | word) & (bound - word));
      low += half & (int) (borrow >> 63);
    }
    return low;
  }

  /** What {@link #lastBelow} takes as {@code lowest} for a child, given what it took here. */
  long lowestOf(int slot, long lowest) {
    return slot > 0 ? firstWordOfBound(slot) : lowest;
  }

  long highestOf(int slot, long highest) {
    return slot + 1 < count ? firstWordOfBound(slot + 1) : highest;
  }

  int compareBound(int slot, Row key) {
    return shape.compareWords(memory, childAddress(slot) + BOUND, key);
  }
}
