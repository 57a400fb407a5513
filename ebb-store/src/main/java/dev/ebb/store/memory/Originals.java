package dev.ebb.store.memory;

import java.util.BitSet;

/**
 * Copies of {@link Chunks} as they were before their first change: copy on write, without a fork. A
 * table has 8 bytes for each handle, in pages that appear when they are first needed.
 */
public final class Originals {
  private static final int ROWS = Page.BYTES / Long.BYTES;
  private static final int PAGES_RELEASED_PER_STEP = 64;

  private final PagePool pool;
  private final Memory memory;
  private final Meter meter;
  private final PageArray table;
  private final BitSet tablePages = new BitSet();
  private final Heap heap;

  /** The chunks that need no copy: they have one, are new, or have been read. */
  private final BitSet settled = new BitSet();

  private boolean incomplete;

  public Originals(PagePool pool, Meter meter) {
    this.pool = pool;
    this.memory = pool.memory();
    this.meter = meter;
    this.table = new PageArray(pool);
    this.heap = new Heap(pool, meter, (from, to) -> put(pool.memory().getInt(to), to));
  }

  /** Whether there was no memory for some copy. The change itself went ahead. */
  public boolean isIncomplete() {
    return incomplete;
  }

  void noteFresh(int handle) {
    settled.set(handle);
  }

  void keep(int handle, long chunk, int bytes) {
    if (settled.get(handle) || incomplete) {
      return;
    }
    incomplete = !pool.tryRequire(2L * Page.BYTES);
    if (!incomplete) {
      long copy = heap.allocate(bytes);
      memory.copy(chunk, copy, bytes);
      put(handle, copy);
      settled.set(handle);
    }
  }

  /** Drops the copy of a chunk that will not be read again, and makes none from here on. */
  void forget(int handle) {
    long copy = find(handle);
    if (copy != Memory.NONE) {
      heap.free(copy);
      put(handle, Memory.NONE);
    }
    settled.set(handle);
  }

  /** The copy of a chunk, or {@link Memory#NONE} if it has not changed. */
  long find(int handle) {
    return tablePages.get(handle / ROWS) ? memory.getLong(row(handle)) : Memory.NONE;
  }

  private void put(int handle, long copy) {
    int page = handle / ROWS;
    if (!tablePages.get(page)) {
      table.acquire(page);
      tablePages.set(page);
      memory.zero(table.address(page), Page.BYTES);
      meter.add(Page.BYTES);
    }
    memory.putLong(row(handle), copy);
  }

  private long row(int handle) {
    return table.address(handle / ROWS) + (long) (handle % ROWS) * Long.BYTES;
  }

  /** Gives up some of the memory, once no copy is needed. Returns whether any is left. */
  public boolean releaseSome() {
    heap.retire();
    for (int released = 0; released < PAGES_RELEASED_PER_STEP; released++) {
      if (!heap.releaseOnePage()) {
        int page = tablePages.nextSetBit(0);
        if (page < 0) {
          return false;
        }
        table.release(page);
        tablePages.clear(page);
        meter.add(-Page.BYTES);
      }
    }
    return true;
  }
}
