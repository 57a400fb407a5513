package dev.ebb.store.eviction;

import java.util.Arrays;

/**
 * The keys of a {@link MiniCache}, without names or values. Their rows have no gaps between them,
 * so that one is drawn by its number. An index with linear probing finds a row by its id. Requests
 * push all this out of the processor's cache, so a lookup reads one line of each.
 *
 * <pre>
 * row     | id, top half | id, bottom half | usage | deadline | bits 31..2: bytes, 1..0: flags |
 * index   bits 31..13: the bottom of the id | 12..0: the row's number plus one   (0: empty)
 * </pre>
 */
final class MiniTable {
  static final int MAX_KEYS = 6144;
  static final int ABSENT = -1;
  static final int NO_DEADLINE = Integer.MAX_VALUE;
  static final int MAX_BYTES = Integer.MAX_VALUE >> 2;

  private static final int ID_TOP = 0;
  private static final int ID_BOTTOM = 1;
  private static final int USAGE = 2;
  private static final int DEADLINE = 3;
  private static final int BYTES_AND_FLAGS = 4;
  private static final int ROW_INTS = 5;

  private static final int EVICTABLE = 1;
  private static final int AWAITS_REFILL = 2;
  private static final int FLAG_BITS = 2;

  private static final int INDEX_BITS = 13;
  private static final int INDEX_MASK = (1 << INDEX_BITS) - 1;
  private static final int RUN = 64;

  private final int[] rows = new int[MAX_KEYS * ROW_INTS];
  private final int[] index = new int[1 << INDEX_BITS];

  /** For each run of rows, a time that none of its evictable keys is due before. */
  private final int[] soonestByRun = new int[MAX_KEYS / RUN];

  private int size;

  MiniTable() {
    Arrays.fill(soonestByRun, NO_DEADLINE);
  }

  int size() {
    return size;
  }

  /**
   * Reads what a lookup is likely to, without a branch, so that the misses of several tables
   * overlap. The result only keeps the reads from being optimised away.
   */
  int prefetch(long id) {
    return get(Math.max(0, rowIn(index[(int) id & INDEX_MASK])), DEADLINE);
  }

  int find(long id) {
    return rowIn(index[placeOf(id)]);
  }

  private static int rowIn(int entry) {
    return (entry & INDEX_MASK) - 1;
  }

  private static int entryOf(long id, int row) {
    return (int) id << INDEX_BITS | (row + 1);
  }

  /** Where an id is in the index, or would be. */
  private int placeOf(long id) {
    int place = (int) id & INDEX_MASK;
    while (index[place] != 0 && !isEntryOf(index[place], id)) {
      place = (place + 1) & INDEX_MASK;
    }
    return place;
  }

  private boolean isEntryOf(int entry, long id) {
    return entry == entryOf(id, rowIn(entry)) && id(rowIn(entry)) == id;
  }

  private int get(int row, int field) {
    return rows[row * ROW_INTS + field];
  }

  private void set(int row, int field, int value) {
    rows[row * ROW_INTS + field] = value;
  }

  long id(int row) {
    return (long) get(row, ID_TOP) << Integer.SIZE | Integer.toUnsignedLong(get(row, ID_BOTTOM));
  }

  int usage(int row) {
    return get(row, USAGE);
  }

  void setUsage(int row, int usage) {
    set(row, USAGE, usage);
  }

  int deadline(int row) {
    return get(row, DEADLINE);
  }

  int bytes(int row) {
    return get(row, BYTES_AND_FLAGS) >> FLAG_BITS;
  }

  boolean isEvictable(int row) {
    return (get(row, BYTES_AND_FLAGS) & EVICTABLE) != 0;
  }

  boolean awaitsRefill(int row) {
    return (get(row, BYTES_AND_FLAGS) & AWAITS_REFILL) != 0;
  }

  void setAwaitsRefill(int row, boolean awaits) {
    set(
        row,
        BYTES_AND_FLAGS,
        (get(row, BYTES_AND_FLAGS) & ~AWAITS_REFILL) | (awaits ? AWAITS_REFILL : 0));
  }

  /** Sets all but the id and the usage. */
  void fill(int row, int bytes, int deadline, boolean isEvictable) {
    set(row, DEADLINE, deadline);
    set(row, BYTES_AND_FLAGS, bytes << FLAG_BITS | (isEvictable ? EVICTABLE : 0));
    noteDeadline(row);
  }

  private int evictableDeadline(int row) {
    return isEvictable(row) ? deadline(row) : NO_DEADLINE;
  }

  private void noteDeadline(int row) {
    soonestByRun[row / RUN] = Math.min(soonestByRun[row / RUN], evictableDeadline(row));
  }

  /** The evictable row with the nearest deadline, or {@link #ABSENT}. */
  int soonest() {
    while (true) {
      int run = 0;
      for (int other = 1; other < soonestByRun.length; other++) {
        run = soonestByRun[other] < soonestByRun[run] ? other : run;
      }
      int bound = soonestByRun[run];
      if (bound == NO_DEADLINE) {
        return ABSENT;
      }
      int soonest = ABSENT;
      soonestByRun[run] = NO_DEADLINE;
      for (int row = run * RUN; row < Math.min(size, (run + 1) * RUN); row++) {
        if (soonest == ABSENT && evictableDeadline(row) == bound) {
          soonest = row;
        }
        noteDeadline(row);
      }
      if (soonest != ABSENT) {
        return soonest;
      }
    }
  }

  /** Returns the row of a new id, for the caller to fill. */
  int add(long id) {
    index[placeOf(id)] = entryOf(id, size);
    set(size, ID_TOP, (int) (id >>> Integer.SIZE));
    set(size, ID_BOTTOM, (int) id);
    return size++;
  }

  /** The last row takes its number. */
  void remove(int row) {
    int gap = placeOf(id(row));
    for (int place = (gap + 1) & INDEX_MASK; index[place] != 0; place = (place + 1) & INDEX_MASK) {
      int home = index[place] >>> INDEX_BITS;
      if (((place - home) & INDEX_MASK) >= ((place - gap) & INDEX_MASK)) {
        index[gap] = index[place];
        gap = place;
      }
    }
    index[gap] = 0;
    if (row != --size) {
      index[placeOf(id(size))] = entryOf(id(size), row);
      System.arraycopy(rows, size * ROW_INTS, rows, row * ROW_INTS, ROW_INTS);
      noteDeadline(row);
    }
  }
}
