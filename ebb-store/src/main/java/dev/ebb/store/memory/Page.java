package dev.ebb.store.memory;

/** A page is known by its number: its address, less the bits that count bytes within it. */
final class Page {
  static final int BITS = 15;
  static final int BYTES = 1 << BITS;

  /** This page lies in the block that is never used. */
  static final int NONE = 0;

  private Page() {}

  static int at(long address) {
    return (int) (address >>> BITS);
  }

  static long address(int page) {
    return (long) page << BITS;
  }
}
