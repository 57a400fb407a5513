package dev.ebb.store.rows;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.bytes.SliceList;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Span;
import java.util.Arrays;
import java.util.function.LongFunction;

/**
 * A sequence of rows of one {@link Shape}, and a cursor in it. This class is the cursor's way about
 * one leaf. A string read through it is void once it moves. The cursor is void after any change but
 * {@link #setWord}, and once the command ends.
 */
public abstract sealed class Rows permits PackedRows, Tree {
  static final int MAX_ROWS_IN_LEAF = 128;

  private static final int ROWS_DECODED_AHEAD = 32;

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

  // A cursor that walks reads from a copy of its leaf, of which the first rows are decoded.
  private final LeafCopy copy;
  private boolean isCopied;
  private int decoded;

  Rows(RowSpace space, Shape shape, Home home) {
    this.home = home;
    this.space = space;
    this.memory = space.memory;
    this.shape = shape;

    this.views = new Span[shape.strings()];
    this.copy = new LeafCopy(shape);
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
    return ++index < decoded || decodeNext();
  }

  private boolean decodeNext() {
    boolean exists = index < count || enterNextLeaf();
    if (exists) {
      decodeUpTo(Math.min(count, index + ROWS_DECODED_AHEAD));
    }
    return exists;
  }

  private void decodeUpTo(int endRow) {
    if (endRow > decoded) {
      copyLeaf();
      copy.decode(decoded, endRow, offsets);
      decoded = endRow;
      walked = Math.max(walked, endRow);
    }
  }

  private void copyLeaf() {
    if (!isCopied) {
      copy.load(memory, items, bytes, count);
      isCopied = true;
    }
  }

  /** Hands a sink some strings of each of so many rows from the cursor on, a leaf at a time. */
  public final void readStrings(long rows, int firstString, int endString, SliceList.Sink sink) {
    for (long left = rows; left > 0 && (index < count || enterNextLeaf()); ) {
      int end = (int) Math.min(count, index + left);
      left -= end - index;
      decodeUpTo(end);
      SliceList strings = copy.strings(index, end, firstString, endString);
      if (strings != null) {
        sink.acceptAll(strings);
        index = end;
      }
      for (; index < end; index++) {
        for (int i = firstString; i < endString; i++) {
          sink.accept(string(i));
        }
      }
    }
  }

  /** Moves back from a row or the end. Returns false, and stays, if no row is before it. */
  public final boolean previous() {
    if (index == 0 && !enterEndOfPreviousLeaf()) {
      return false;
    }
    decodeUpTo(index--);
    return true;
  }

  public final long word(int word) {
    return index < decoded ? copy.word(offsets[index] + Shape.wordOffset(word)) : wordInPlace(word);
  }

  private long wordInPlace(int word) {
    return memory.getLong(rowAddress() + Shape.wordOffset(word));
  }

  /** A view that the next call for the same string overwrites. */
  public final Bytes string(int string) {
    Slice copied = index < decoded ? copy.string(index, string) : null;
    return copied != null ? copied : stringInPlace(string);
  }

  private Bytes stringInPlace(int string) {
    return space.strings.read(items + stringOffset(index, string), views[string]);
  }

  private void beforeChange() {
    home.beforeChange();
    isCopied = false;
    decoded = 0;
  }

  /** Changes a word that is not part of the key. */
  public final void setWord(int word, long value) {
    beforeChange();
    long address = splice(offsetOf(index) + Shape.wordOffset(word), Long.BYTES, Long.BYTES, 0);
    memory.putLong(address, value);
  }

  /** Changes the key's first word, if the row is seen to keep its place. Returns whether it did. */
  public final boolean trySetFirstWord(long value) {
    boolean stays;
    if (Long.compareUnsigned(value, firstWordOf(index)) < 0) {
      stays = index > 0 && Long.compareUnsigned(firstWordOf(index - 1), value) < 0;
    } else if (index + 1 < count) {
      stays = Long.compareUnsigned(value, firstWordOf(index + 1)) < 0;
    } else {
      stays = rank() + 1 == size();
    }
    if (stays) {
      setWord(0, value);
    }
    return stays;
  }

  private long firstWordOf(int row) {
    return memory.getLong(items, offsetOf(row));
  }

  /** Changes a string that is not part of the key, and leaves the row's others where they are. */
  public final void setString(int string, Bytes value) {
    beforeChange();
    Bytes held = space.row().string(string, value).string(string);
    int at = stringOffset(index, string);
    int removed = stringOffset(index, string + 1) - at;
    long released = space.strings.release(items + at);
    long address = splice(at, removed, RowStrings.bytesFor(held.length()), 0);
    finishChange(space.strings.write(address, held) - released);
  }

  /** Puts a row before the cursor. In an ordered shape, that is after a miss or at the very end. */
  public final void insert(Row row) {
    beforeChange();
    finishChange(write(splice(offsetOf(index), 0, shape.bytesOf(row), 1), row));
  }

  /**
   * Adds rows after all others, a leaf at a time. Each row is used before the next is asked for.
   */
  public abstract void appendAll(long rows, LongFunction<Row> source);

  /** Writes a row into a gap, and returns the memory that its spilled strings take. */
  final long write(long gap, Row row) {
    long address = gap;
    for (int i = 0; i < shape.words(); i++) {
      memory.putLong(address, row.word(i));
      address += Long.BYTES;
    }
    long spilled = 0;
    for (int i = 0; i < shape.strings(); i++) {
      spilled += space.strings.write(address, row.string(i));
      address += RowStrings.bytesFor(row.string(i).length());
    }
    return spilled;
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
    beforeChange();
    long released = mayHaveSpills() ? releaseStrings(index, index + rows) : 0;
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

  /** If not, rows can be dropped without a look at them. */
  abstract boolean mayHaveSpills();

  abstract boolean enterNextLeaf();

  abstract boolean enterEndOfPreviousLeaf();

  /** Puts the cursor's index to use in the leaf at this address, or in none. */
  final void enter(long leaf) {
    items = Node.items(leaf);

    count = leaf == Memory.NONE ? 0 : Node.count(memory, leaf);
    bytes = leaf == Memory.NONE ? 0 : Node.bytes(memory, leaf);
    walked = 0;
    isCopied = false;
    decoded = 0;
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

  /** Moves to the leaf's row that has this first string, whatever the order; or else to its end. */
  final boolean findStringInLeaf(Bytes string) {
    index = 0;
    if (!RowStrings.isShort(string.length())) {
      while (index < count && !space.strings.isEqual(items + stringOffset(index, 0), string)) {
        index++;
      }
    } else if (count > 0) {
      copyLeaf();
      index = copy.indexOf(space.onHeap(string), count, offsets);
      walked = index;
    }
    return index < count;
  }

  /** Discards the spilled strings of some of the leaf's rows, and returns what they held. */
  final long releaseStrings(int fromRow, int toRow) {
    long released = 0;
    int at = offsetOf(fromRow);
    for (int row = fromRow; row < toRow; row++) {
      at += Shape.wordOffset(shape.words());
      for (int i = 0; i < shape.strings(); i++) {
        int end = RowStrings.end(memory, items, at);
        released += end - at == RowStrings.SPILLED_BYTES ? space.strings.release(items + at) : 0;
        at = end;
      }
    }
    return released;
  }
}
