package dev.ebb.store.rows;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Span;
import java.util.Arrays;

/**
 * A sequence of rows of one {@link Shape}, and a cursor in it. This class is the cursor's way about
 * one leaf. The cursor and the strings read through it are void after any change but {@link
 * #setWord}, and once the command ends.
 */
public abstract sealed class Rows permits PackedRows, Tree {
  static final int MAX_ROWS_IN_LEAF = 128;

  final RowSpace space;
  final Memory memory;
  final Shape shape;
  final Home home;

  /** The rows in the cursor's leaf, and the cursor's place among them: {@code count} is the end. */
  int count;

  int index;

  private final Span[] views;

  private long items;
  private int bytes;

  /** Where the leaf's rows start, as far as {@code walked}. Rows do not hold their length. */
  private final short[] offsets = new short[MAX_ROWS_IN_LEAF + 1];

  private int walked;

  Rows(RowSpace space, Shape shape, Home home) {
    this.home = home;
    this.space = space;
    this.memory = space.memory;
    this.shape = shape;

    this.views = new Span[shape.strings()];
    Arrays.setAll(views, unused -> new Span(memory));
  }

  public abstract long size();

  /** Moves to the row with this many before it, or with {@link #size} to the end. */
  public abstract void seek(long rank);

  /** Moves to the first row. Returns false if there is none. */
  public final boolean first() {
    seek(0);
    return count > 0;
  }

  /** The number of rows before the cursor. */
  public abstract long rank();

  /**
   * Moves to the row that has a key, and returns true; or else to the place where {@link #insert}
   * would put it, from which only {@link #rank} can be read.
   */
  public abstract boolean find(Row key);

  /** Moves to the first row that is not below a key. Returns false if there is none. */
  public final boolean seekAtLeast(Row key) {
    find(key);
    return index < count || enterNextLeaf();
  }

  /** Moves on from a row. Returns false if it was the last. */
  public final boolean next() {
    return ++index < count || enterNextLeaf();
  }

  /** Moves back from a row or the end. Returns false, and stays, if no row is before it. */
  public final boolean previous() {
    if (index == 0 && !enterEndOfPreviousLeaf()) {
      return false;
    }
    index--;
    return true;
  }

  public final long word(int word) {
    return memory.getLong(rowAddress() + Shape.wordOffset(word));
  }

  /** A view that the next call for the same string overwrites. */
  public final Bytes string(int string) {
    return space.strings.read(items + stringOffset(index, string), views[string]);
  }

  /** Changes a word that is not part of the key. */
  public final void setWord(int word, long value) {
    home.beforeChange();
    long address = splice(offsetOf(index) + Shape.wordOffset(word), Long.BYTES, Long.BYTES, 0);
    memory.putLong(address, value);
  }

  /** Changes a string that is not part of the key, and leaves the row's others where they are. */
  public final void setString(int string, Bytes value) {
    home.beforeChange();
    Bytes held = space.row().string(string, value).string(string);
    int at = stringOffset(index, string);
    int removed = stringOffset(index, string + 1) - at;
    long released = space.strings.release(items + at);
    long address = splice(at, removed, RowStrings.bytesFor(held.length()), 0);
    finishChange(space.strings.write(address, held) - released);
  }

  /** Puts a row before the cursor. In an ordered shape, that is after a miss or at the very end. */
  public final void insert(Row row) {
    home.beforeChange();
    long address = splice(offsetOf(index), 0, shape.bytesOf(row), 1);
    for (int i = 0; i < shape.words(); i++) {
      memory.putLong(address, row.word(i));
      address += Long.BYTES;
    }
    long spilled = 0;
    for (int i = 0; i < shape.strings(); i++) {
      spilled += space.strings.write(address, row.string(i));
      address += RowStrings.bytesFor(row.string(i).length());
    }
    finishChange(spilled);
  }

  /** Puts a row in its place in an ordered shape, where no other has its key. */
  public final void add(Row row) {
    find(row);
    insert(row);
  }

  /** Removes the row at the cursor. */
  public final void remove() {
    removeFromLeaf(1);
  }

  /** Removes rows from a rank on, a leaf at a time. */
  public final void removeRange(long rank, long rows) {
    for (long left = rows; left > 0; ) {
      seek(rank);
      int inLeaf = (int) Math.min(left, count - index);
      removeFromLeaf(inLeaf);
      left -= inLeaf;
    }
  }

  private void removeFromLeaf(int rows) {
    home.beforeChange();
    long released = releaseStrings(index, index + rows);
    int at = offsetOf(index);
    splice(at, offsetOf(index + rows) - at, 0, -rows);
    finishChange(-released);
  }

  /** Fills a row with the one at the cursor. */
  public final Row copyTo(Row row) {
    for (int i = 0; i < shape.words(); i++) {
      row.word(i, word(i));
    }
    for (int i = 0; i < shape.strings(); i++) {
      row.string(i, string(i));
    }
    return row;
  }

  /**
   * Makes a gap in the cursor's leaf as {@link Node#splice} does, and returns its address. The
   * cursor keeps its index.
   */
  abstract long splice(int at, int removed, int added, int countChange);

  /** Ends a change, in which spilled strings came to take this much more memory. */
  abstract void finishChange(long spilledChange);

  abstract boolean enterNextLeaf();

  abstract boolean enterEndOfPreviousLeaf();

  /** Puts the cursor's index to use in the leaf at this address, or in none. */
  final void enter(long leaf) {
    items = Node.items(leaf);

    count = leaf == Memory.NONE ? 0 : Node.count(memory, leaf);
    bytes = leaf == Memory.NONE ? 0 : Node.bytes(memory, leaf);
    walked = 0;
  }

  final int leafBytes() {
    return bytes;
  }

  final long rowAddress() {
    return items + offsetOf(index);
  }

  /** How far into the leaf's items a row starts. */
  final int offsetOf(int row) {
    if (row == count) {
      return bytes;
    }

    for (; walked < row; walked++) {
      offsets[walked + 1] = (short) shape.end(memory, items, offsets[walked]);
    }
    return offsets[row];
  }

  private int stringOffset(int row, int string) {

    return shape.stringAt(memory, items, offsetOf(row), string);
  }

  /** Does {@link #find}'s work in the cursor's leaf. */
  final boolean findInLeaf(Row key) {

    int row = 0;
    int order = -1;
    long firstWord = key.word(0);
    for (int at = 0; row < count; ) {
      if (Long.compareUnsigned(memory.getLong(items, at), firstWord) >= 0) {
        order = compare(at, key);
        if (order >= 0) {
          break;
        }
      }
      at = shape.end(memory, items, at);
      offsets[++row] = (short) at;
    }
    index = row;
    walked = row;
    return order == 0;
  }

  final int compareFirstRow(Row key) {
    return compare(0, key);
  }

  private int compare(int at, Row key) {
    int order = shape.compareWords(memory, items + at, key);
    if (order != 0 || !shape.tiesByString()) {
      return order;
    }
    return space.strings.compare(items + shape.stringAt(memory, items, at, 0), key.string(0));
  }

  final boolean hasFirstString(int row, Bytes string) {
    return space.strings.isEqual(items + stringOffset(row, 0), string);
  }

  /** Discards the spilled strings of some of the leaf's rows, and returns what they held. */
  final long releaseStrings(int fromRow, int toRow) {
    long released = 0;
    for (int row = fromRow; row < toRow; row++) {
      for (int i = 0; i < shape.strings(); i++) {
        released += space.strings.release(items + stringOffset(row, i));
      }
    }
    return released;
  }
}
