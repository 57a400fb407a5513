package dev.ebb.store.value;

import java.util.ArrayDeque;
import java.util.Queue;

/** Memory that no key refers to any more, and that is too large to free in one piece. */
public final class Garbage {
  /** Something that is freed in steps of a few microseconds. */
  @FunctionalInterface
  public interface Item {
    /** Frees a part, and returns whether anything is left. */
    boolean freeSome();
  }

  public static final Item NOTHING = () -> false;

  private final Queue<Item> items = new ArrayDeque<>();

  /** Frees the first part at once, which for most items is all of it, and queues the rest. */
  public void discard(Item item) {
    if (item.freeSome()) {
      items.add(item);
    }
  }

  /** Frees a part of the oldest item. Returns whether there was one. */
  public boolean freeSome() {
    Item oldest = items.peek();
    if (oldest != null && !oldest.freeSome()) {
      items.remove();
    }
    return oldest != null;
  }

  public int pendingItems() {
    return items.size();
  }
}
