package dev.ebb.store.memory;

import org.jspecify.annotations.Nullable;

/** Describes one page. The pool sets {@code owner}; the fields after it are the owner's to use. */
final class Page {
  static final int BITS = 15;
  static final int BYTES = 1 << BITS;

  private final int number;
  @Nullable PageOwner owner;

  /** The page's index in a {@link PageArray}, or its bin in a {@link Slab}. */
  int position;

  short liveSlots;
  short holder;
  short heldOffsets;
  short slotsEverUsed;
  @Nullable Page previous;
  @Nullable Page next;

  Page(int number) {
    this.number = number;
  }

  long address() {
    return (long) number << BITS;
  }
}
