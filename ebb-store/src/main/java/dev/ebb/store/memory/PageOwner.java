package dev.ebb.store.memory;

/** Whoever holds a page must be able to move out of it, so that its block can be given back. */
interface PageOwner {
  /** Moves the page's content elsewhere, and releases the page. */
  void evacuate(int page);
}
