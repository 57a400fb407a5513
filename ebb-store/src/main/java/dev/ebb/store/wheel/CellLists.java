package dev.ebb.store.wheel;

import dev.ebb.store.memory.Allocator;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.SharedHeap;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;

/**
 * Numbered queues of 40-bit entries, each a doubly linked list of 64-byte cells.
 *
 * <pre>
 * offset  bytes  field
 *      0      4  previous cell, or ~list in the first
 *      4      4  next cell, or ~list in the last
 *      8      1  entries in use
 *      9     55  eleven entries
 * </pre>
 *
 * The cells of all lists form one array without holes: the last cell moves into a freed one. So the
 * array needs no compaction, and a random entry is one array access away. It lies in pieces of 2
 * KB, each of which starts with its index, in the place of a cell.
 */
final class CellLists {
  static final int ENTRY_BITS = 40;

  private static final int CELL_BYTES = 64;
  private static final int CELLS_PER_PIECE = 31;

  /** With the heap's header, this puts every cell on a cache line of its own. */
  private static final int FIRST_CELL = CELL_BYTES - SharedHeap.HEADER_BYTES;

  private static final int PREVIOUS = 0;
  private static final int NEXT = 4;
  private static final int USED = 8;
  private static final int ENTRIES = 9;
  private static final int ENTRY_BYTES = ENTRY_BITS / Byte.SIZE;
  private static final int CAPACITY = (CELL_BYTES - ENTRIES) / ENTRY_BYTES;

  private final Memory memory;
  private final Allocator allocator;
  private final ListEnds ends;
  private long[] pieces = new long[1];
  private int cells;
  private long entries;

  CellLists(SharedHeap heap) {
    this.memory = heap.memory();
    this.allocator = heap.shareFor((from, to) -> pieces[heap.memory().getInt(to)] = to);
    this.ends = new ListEnds(heap);
  }

  long entries() {
    return entries;
  }

  int size(int list) {
    return ends.size(list);
  }

  void append(int list, long entry) {
    int size = size(list);
    ends.setSize(list, size + 1);
    long cell = size == 0 ? Memory.NONE : address(ends.last(list));
    if (cell == Memory.NONE || memory.getByte(cell + USED) == CAPACITY) {
      cell = appendCell(list, size == 0 ? ~list : ends.last(list));
    }
    int used = memory.getByte(cell + USED);
    long at = cell + ENTRIES + (long) used * ENTRY_BYTES;
    memory.putInt(at, (int) entry);
    memory.putByte(at + Integer.BYTES, (byte) (entry >>> Integer.SIZE));
    memory.putByte(cell + USED, (byte) (used + 1));

    entries++;
  }

  private long appendCell(int list, int previous) {
    if (cells % CELLS_PER_PIECE == 0) {
      addPiece(cells / CELLS_PER_PIECE);
    }
    int cell = cells++;
    memory.putByte(address(cell) + USED, (byte) 0);
    connect(previous, cell);
    connect(cell, ~list);
    return address(cell);
  }

  private void addPiece(int index) {
    if (index == pieces.length) {
      pieces = Arrays.copyOf(pieces, 2 * index);
    }
    pieces[index] = allocator.allocate(FIRST_CELL + CELLS_PER_PIECE * CELL_BYTES);
    memory.putInt(pieces[index], index);
  }

  /** Removes up to {@code limit} entries from the front of a list. */
  void take(int list, int limit, Longs taken) {
    for (int left = Math.min(limit, size(list)); left > 0; ) {
      int first = ends.first(list);
      long cell = address(first);
      int used = memory.getByte(cell + USED);
      int count = Math.min(used, left);
      for (int i = 0; i < count; i++) {
        taken.add(entryAt(cell, i));
      }
      if (count == used) {
        connect(~list, memory.getInt(cell + NEXT));
        free(first);
      } else {
        long rest = cell + ENTRIES + (long) count * ENTRY_BYTES;
        memory.copy(rest, cell + ENTRIES, (used - count) * ENTRY_BYTES);
        memory.putByte(cell + USED, (byte) (used - count));
      }
      ends.setSize(list, size(list) - count);
      entries -= count;
      left -= count;
    }
  }

  /** Moves all of one list to the end of another, in constant time. */
  void splice(int from, int onto) {
    if (size(from) > 0) {
      int ontoSize = size(onto);
      ends.setSize(onto, ontoSize + size(from));
      connect(ontoSize == 0 ? ~onto : ends.last(onto), ends.first(from));
      connect(ends.last(from), ~onto);
      ends.setSize(from, 0);
    }
  }

  /** An entry drawn evenly from all lists, of which one must not be empty. */
  long randomEntry(RandomGenerator random) {
    while (true) {
      long cell = address(random.nextInt(cells));
      int index = random.nextInt(CAPACITY);
      if (index < memory.getByte(cell + USED)) {
        return entryAt(cell, index);
      }
    }
  }

  void forEach(LongConsumer visitor) {
    for (int cell = 0; cell < cells; cell++) {
      for (int i = 0; i < memory.getByte(address(cell) + USED); i++) {
        visitor.accept(entryAt(address(cell), i));
      }
    }
  }

  /** Drops the last piece of cells, whatever lists they are on. Returns false if none is left. */
  boolean releaseSome() {
    if (cells == 0) {
      ends.clear();
      return false;
    }
    int lastPiece = (cells - 1) / CELLS_PER_PIECE;
    cells = lastPiece * CELLS_PER_PIECE;
    allocator.free(pieces[lastPiece]);
    return true;
  }

  private long entryAt(long cell, int index) {
    // Reads the eight bytes that end with the entry, which all lie inside the cell.
    long end = cell + ENTRIES + (index + 1L) * ENTRY_BYTES;
    return memory.getLong(end - Long.BYTES) >>> (Long.SIZE - ENTRY_BITS);
  }

  private void free(int cell) {
    int last = --cells;

    if (cell != last) {
      long hole = address(cell);
      memory.copy(address(last), hole, CELL_BYTES);
      connect(memory.getInt(hole + PREVIOUS), cell);
      connect(cell, memory.getInt(hole + NEXT));
    }
    if (last % CELLS_PER_PIECE == 0) {
      allocator.free(pieces[last / CELLS_PER_PIECE]);
    }
  }

  /** Makes two cells neighbours. Either may be {@code ~list}, for that list's end. */
  private void connect(int before, int after) {
    if (before < 0) {
      ends.setFirst(~before, after);
    } else {
      memory.putInt(address(before) + NEXT, after);
    }
    if (after < 0) {
      ends.setLast(~after, before);
    } else {
      memory.putInt(address(after) + PREVIOUS, before);
    }
  }

  private long address(int cell) {
    return pieces[cell / CELLS_PER_PIECE]
        + FIRST_CELL
        + (long) (cell % CELLS_PER_PIECE) * CELL_BYTES;
  }
}
