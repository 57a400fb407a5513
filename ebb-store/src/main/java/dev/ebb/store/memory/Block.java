package dev.ebb.store.memory;

import dev.ebb.store.memory.BlockSource.Lease;
import org.jspecify.annotations.Nullable;

/** The pages of one block number. It outlives its memory, so churn leaves no heap garbage. */
final class Block {
  /** One for each bit of {@link #freeMask}. */
  static final int PAGES = Memory.BLOCK_BYTES / Page.BYTES;

  static final int ALL_FREE = -1;

  final int number;
  final Page[] pages = new Page[PAGES];
  int freeMask = ALL_FREE;
  @Nullable Lease lease;

  Block(int number) {
    this.number = number;
    for (int i = 0; i < PAGES; i++) {
      pages[i] = new Page(number * PAGES + i);
    }
  }

  static int pageIndexOf(long address) {
    return Memory.offset(address) >>> Page.BITS;
  }

  int freePages() {
    return Integer.bitCount(freeMask);
  }

  Page takePage() {
    Page page = pages[Integer.numberOfTrailingZeros(freeMask)];
    freeMask &= freeMask - 1;
    return page;
  }

  Page firstPageInUse() {
    return pages[Integer.numberOfTrailingZeros(~freeMask)];
  }
}
