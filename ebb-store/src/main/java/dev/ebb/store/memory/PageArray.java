package dev.ebb.store.memory;

import java.util.Arrays;

/** Whole pages that are known by an index, so that compaction can move them. */
public final class PageArray implements PageOwner {
  public static final int PAGE_BYTES = Page.BYTES;

  private final PagePool pool;
  private long[] addresses = new long[1];

  public PageArray(PagePool pool) {
    this.pool = pool;
  }

  /** Where the page at an index lies, until the next compaction. */
  public long address(int index) {
    return addresses[index];
  }

  /** Puts a page, not cleared, at an index that has none. */
  public void acquire(int index) {
    if (index >= addresses.length) {
      addresses = Arrays.copyOf(addresses, 2 * index);
    }
    Page page = pool.acquire(this);
    page.position = index;
    addresses[index] = page.address();
  }

  public void release(int index) {
    pool.release(pool.pageAt(addresses[index]));
    addresses[index] = Memory.NONE;
  }

  @Override
  public void evacuate(Page page) {
    acquire(page.position);
    pool.memory().copy(page.address(), addresses[page.position], Page.BYTES);
    pool.release(page);
  }
}
