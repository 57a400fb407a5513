package dev.ebb.store.memory;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Maps handles to addresses, eight bytes each. A free row holds the index of the next free row in
 * its page. The lowest pages fill first, so that the others empty and are released.
 */
final class HandleTable {
  static final int ROW_BYTES = Long.BYTES;

  private static final int ROWS = Page.BYTES / ROW_BYTES;
  private static final int NO_ROW = -1;

  private static final class Rows {
    int live;
    int everUsed;
    int firstFree = NO_ROW;
  }

  private final Memory memory;
  private final PageArray pages;
  private final List<Rows> rowsByPage = new ArrayList<>();
  private final BitSet fullPages = new BitSet();

  HandleTable(PagePool pool) {
    memory = pool.memory();
    pages = new PageArray(pool);
  }

  /** Returns a new handle, which is never 0. Its address is yet to be {@link #set}. */
  int add() {
    int page = fullPages.nextClearBit(0);
    if (page == rowsByPage.size()) {
      rowsByPage.add(new Rows());
    }
    Rows rows = rowsByPage.get(page);
    if (rows.live == 0) {
      pages.acquire(page);
      rows.everUsed = 0;
      rows.firstFree = NO_ROW;
    }
    boolean reused = rows.firstFree != NO_ROW;
    int handle = 1 + page * ROWS + (reused ? rows.firstFree : rows.everUsed++);
    if (reused) {
      rows.firstFree = (int) get(handle);
    }
    fullPages.set(page, ++rows.live == ROWS);
    return handle;
  }

  void remove(int handle) {
    int page = (handle - 1) / ROWS;
    Rows rows = rowsByPage.get(page);
    set(handle, rows.firstFree);
    rows.firstFree = (handle - 1) % ROWS;
    fullPages.clear(page);
    if (--rows.live == 0) {
      pages.release(page);
    }
  }

  long get(int handle) {
    return memory.getLong(row(handle));
  }

  void set(int handle, long address) {
    memory.putLong(row(handle), address);
  }

  private long row(int handle) {
    return pages.address((handle - 1) / ROWS) + (long) ((handle - 1) % ROWS) * ROW_BYTES;
  }
}
