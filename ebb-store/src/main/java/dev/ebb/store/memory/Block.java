package dev.ebb.store.memory;

import dev.ebb.store.memory.BlockSource.Lease;
import org.jspecify.annotations.Nullable;

/** The pages of one block number. It outlives its memory, so churn leaves no heap garbage. */
final class Block {
  /** One for each bit of {@link #freeMask}. */
  static final int PAGES = Memory.BLOCK_BYTES / Page.BYTES;

  static final int ALL_FREE = -1;

  final int number;

  int freeMask = ALL_FREE;
  @Nullable Lease lease;

  Block(int number) {
    this.number = number;
  }

  int freePages() {
    return Integer.bitCount(freeMask);
  }

  int takePage() {
    int page = number * PAGES + Integer.numberOfTrailingZeros(freeMask);
    freeMask &= freeMask - 1;
    return page;
  }

  void putBack(int page) {
    freeMask |= 1 << page % PAGES;
  }

  int firstPageInUse() {
    return number * PAGES + Integer.numberOfTrailingZeros(~freeMask);
  }
}
