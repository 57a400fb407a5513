package dev.ebb.store.memory;

import java.util.BitSet;

/**
 * Copies of {@link Chunks} as they were before their first change: copy on write, without a fork. A
 * table has 8 bytes for each handle, in pages that appear when they are first needed.
 */
public final class Originals {
  private static final int ROWS = Page.BYTES / Long.BYTES;
  private static final int PAGES_RELEASED_PER_STEP = 64;

  /** Marks a chunk that was made after the copying began, and so has no original. */
  private static final long FRESH = -1;

  private final PagePool pool;
  private final Memory memory;
  private final Meter meter = new Meter();
  private final PageArray table;
  private final BitSet tablePages = new BitSet();
  private final Heap heap;
  private boolean incomplete;

  public Originals(PagePool pool) {
    this.pool = pool;
    this.memory = pool.memory();
    this.table = new PageArray(pool);
    this.heap = new Heap(pool, meter, (from, to) -> put(pool.memory().getInt(to), to));
  }

  public long heldBytes() {
    return meter.bytes();
  }

  /** Whether there was no memory for some copy. The change itself went ahead. */
  public boolean isIncomplete() {
    return incomplete;
  }

  void noteFresh(int handle) {
    if (get(handle) == Memory.NONE && hasRoom()) {
      put(handle, FRESH);
    }
  }

  void keep(int handle, long chunk, int bytes) {
    if (get(handle) == Memory.NONE && hasRoom()) {
      long copy = heap.allocate(bytes);
      memory.copy(chunk, copy, bytes);
      put(handle, copy);
    }
  }

  /** The copy of a chunk, or {@link Memory#NONE} if it has not changed. */
  long find(int handle) {
    long copy = get(handle);
    return copy == FRESH ? Memory.NONE : copy;
  }

  private boolean hasRoom() {
    try {
      pool.require(2L * Page.BYTES);
    } catch (MemoryExhaustedException e) {
      incomplete = true;
    }
    return !incomplete;
  }

  private long get(int handle) {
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
      }
    }
    return true;
  }
}
