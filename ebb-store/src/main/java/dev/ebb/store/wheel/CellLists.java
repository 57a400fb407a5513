package dev.ebb.store.wheel;

import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PageArray;
import dev.ebb.store.memory.PagePool;
import java.util.Arrays;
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
 * array needs no compaction, and a random entry is one array access away.
 */
final class CellLists {
  static final int ENTRY_BITS = 40;

  /** Lists are numbered in groups of this many, and a group costs nothing until it is used. */
  static final int GROUP = 2048;

  private static final int CELL_BYTES = 64;
  private static final int CELLS_PER_PAGE = PageArray.PAGE_BYTES / CELL_BYTES;
  private static final int PREVIOUS = 0;
  private static final int NEXT = 4;
  private static final int USED = 8;
  private static final int ENTRIES = 9;
  private static final int ENTRY_BYTES = ENTRY_BITS / Byte.SIZE;
  private static final int CAPACITY = (CELL_BYTES - ENTRIES) / ENTRY_BYTES;

  // What is kept on the heap for each list. First and last mean nothing while its size is 0.
  private static final int FIRST = 0;
  private static final int LAST = 1;
  private static final int SIZE = 2;
  private static final int FIELDS = 3;
  private static final int[] UNUSED_GROUP = {};

  private final Memory memory;
  private final Meter meter;
  private final PageArray pages;
  private final int[][] groups;
  private int cells;
  private long entries;

  CellLists(PagePool pool, Meter meter, int groupCount) {
    this.memory = pool.memory();
    this.meter = meter;
    this.pages = new PageArray(pool);
    this.groups = new int[groupCount][];
    Arrays.fill(groups, UNUSED_GROUP);
  }

  long entries() {
    return entries;
  }

  int size(int list) {
    return groups[list / GROUP].length == 0 ? 0 : get(list, SIZE);
  }

  void append(int list, long entry) {
    int size = size(list);
    long cell = size == 0 ? Memory.NONE : address(get(list, LAST));
    if (cell == Memory.NONE || memory.getByte(cell + USED) == CAPACITY) {
      cell = appendCell(list, size == 0 ? ~list : get(list, LAST));
    }
    int used = memory.getByte(cell + USED);
    long at = cell + ENTRIES + (long) used * ENTRY_BYTES;
    memory.putInt(at, (int) entry);
    memory.putByte(at + Integer.BYTES, (byte) (entry >>> Integer.SIZE));
    memory.putByte(cell + USED, (byte) (used + 1));
    set(list, SIZE, size + 1);
    entries++;
  }

  private long appendCell(int list, int previous) {
    if (cells % CELLS_PER_PAGE == 0) {
      pages.acquire(cells / CELLS_PER_PAGE);
    }
    int cell = cells++;
    meter.add(CELL_BYTES);
    memory.putByte(address(cell) + USED, (byte) 0);
    connect(previous, cell);
    connect(cell, ~list);
    return address(cell);
  }

  /** Removes up to {@code limit} entries from the front of a list. */
  void take(int list, int limit, Longs taken) {
    for (int left = Math.min(limit, size(list)); left > 0; ) {
      int first = get(list, FIRST);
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
      set(list, SIZE, get(list, SIZE) - count);
      entries -= count;
      left -= count;
    }
  }

  /** Moves all of one list to the end of another, in constant time. */
  void splice(int from, int onto) {
    if (size(from) > 0) {
      int ontoSize = size(onto);
      connect(ontoSize == 0 ? ~onto : get(onto, LAST), get(from, FIRST));
      connect(get(from, LAST), ~onto);
      set(onto, SIZE, ontoSize + size(from));
      set(from, SIZE, 0);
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

  /** Drops the last page of cells, whatever lists they are on. Returns false if none is left. */
  boolean releaseOnePage() {
    if (cells == 0) {
      return false;
    }
    int lastPage = (cells - 1) / CELLS_PER_PAGE;
    meter.add((long) (lastPage * CELLS_PER_PAGE - cells) * CELL_BYTES);
    cells = lastPage * CELLS_PER_PAGE;
    pages.release(lastPage);
    return true;
  }

  private long entryAt(long cell, int index) {
    // Reads the eight bytes that end with the entry, which all lie inside the cell.
    long end = cell + ENTRIES + (index + 1L) * ENTRY_BYTES;
    return memory.getLong(end - Long.BYTES) >>> (Long.SIZE - ENTRY_BITS);
  }

  private void free(int cell) {
    int last = --cells;
    meter.add(-CELL_BYTES);
    if (cell != last) {
      long hole = address(cell);
      memory.copy(address(last), hole, CELL_BYTES);
      connect(memory.getInt(hole + PREVIOUS), cell);
      connect(cell, memory.getInt(hole + NEXT));
    }
    if (last % CELLS_PER_PAGE == 0) {
      pages.release(last / CELLS_PER_PAGE);
    }
  }

  /** Makes two cells neighbours. Either may be {@code ~list}, for that list's end. */
  private void connect(int before, int after) {
    if (before < 0) {
      set(~before, FIRST, after);
    } else {
      memory.putInt(address(before) + NEXT, after);
    }
    if (after < 0) {
      set(~after, LAST, before);
    } else {
      memory.putInt(address(after) + PREVIOUS, before);
    }
  }

  private long address(int cell) {
    return pages.address(cell / CELLS_PER_PAGE) + (long) (cell % CELLS_PER_PAGE) * CELL_BYTES;
  }

  private int get(int list, int field) {
    return groups[list / GROUP][list % GROUP * FIELDS + field];
  }

  private void set(int list, int field, int value) {
    if (groups[list / GROUP].length == 0) {
      groups[list / GROUP] = new int[GROUP * FIELDS];
    }
    groups[list / GROUP][list % GROUP * FIELDS + field] = value;
  }
}
