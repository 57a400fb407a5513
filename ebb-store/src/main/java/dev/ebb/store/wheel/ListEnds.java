package dev.ebb.store.wheel;

import dev.ebb.store.memory.Allocator;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.SharedHeap;
import java.util.Arrays;

/**
 * The first cell, the last cell and the size of each of the {@link CellLists}. Neighbouring lists
 * form a group, which holds memory only while one of them has entries.
 *
 * <pre>
 * offset  bytes  field
 *      0      4  the group's number, by which compaction finds its place
 *      4      4  how many of its lists have entries
 *      8     12  first, last and size of its first list; then those of the others
 * </pre>
 */
final class ListEnds {
  static final int GROUP = 64;
  private static final int LISTS_IN_USE = 4;
  private static final int LISTS = 8;
  private static final int FIRST = 0;
  private static final int LAST = 4;
  private static final int SIZE = 8;
  private static final int LIST_BYTES = 12;
  private static final int GROUP_BYTES = LISTS + GROUP * LIST_BYTES;

  private final Memory memory;
  private final Allocator allocator;
  private long[] groups = {};

  ListEnds(SharedHeap heap) {
    this.memory = heap.memory();
    this.allocator = heap.shareFor((from, to) -> groups[heap.memory().getInt(to)] = to);
  }

  int size(int list) {
    int number = list / GROUP;
    return number >= groups.length || groups[number] == Memory.NONE ? 0 : get(list, SIZE);
  }

  int first(int list) {
    return get(list, FIRST);
  }

  int last(int list) {
    return get(list, LAST);
  }

  void setFirst(int list, int cell) {
    set(list, FIRST, cell);
  }

  void setLast(int list, int cell) {
    set(list, LAST, cell);
  }

  /** First and last can be read and set only while the size is above 0. */
  void setSize(int list, int size) {
    int oldSize = size(list);
    if (oldSize == 0) {
      open(list / GROUP);
    }
    set(list, SIZE, size);
    if (size == 0) {
      close(list / GROUP);
    }
  }

  private void open(int number) {
    if (number >= groups.length) {
      groups = Arrays.copyOf(groups, number + 1);
    }
    if (groups[number] == Memory.NONE) {
      groups[number] = allocator.allocate(GROUP_BYTES);
      memory.zero(groups[number], GROUP_BYTES);
      memory.putInt(groups[number], number);
    }
    countInUse(number, 1);
  }

  private void close(int number) {
    if (countInUse(number, -1) == 0) {
      free(number);
    }
  }

  private int countInUse(int number, int change) {
    int inUse = memory.getInt(groups[number] + LISTS_IN_USE) + change;
    memory.putInt(groups[number] + LISTS_IN_USE, inUse);
    return inUse;
  }

  private void free(int number) {
    allocator.free(groups[number]);
    groups[number] = Memory.NONE;
  }

  /** Makes every list empty, whatever becomes of its cells. */
  void clear() {
    for (int number = 0; number < groups.length; number++) {
      if (groups[number] != Memory.NONE) {
        free(number);
      }
    }
  }

  private int get(int list, int field) {
    return memory.getInt(address(list) + field);
  }

  private void set(int list, int field, int value) {
    memory.putInt(address(list) + field, value);
  }

  private long address(int list) {
    return groups[list / GROUP] + LISTS + (long) (list % GROUP) * LIST_BYTES;
  }
}
