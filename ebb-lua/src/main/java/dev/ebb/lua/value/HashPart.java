package dev.ebb.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * The entries of a table that are not in its array, in the order in which they were added. An entry
 * whose value is removed keeps its place, so that a traversal can go on from its key.
 *
 * <pre>
 * entries  key, value, key, value, ...
 * slots    open addressing, at most half full: an entry's number plus one, or 0
 * </pre>
 */
final class HashPart {
  static final int BYTES_PER_ENTRY = 16;

  final @Nullable Object[] entries;
  private final int[] slots;
  private int size;

  /** The capacity is a power of two. */
  HashPart(int capacity) {
    entries = new Object[2 * capacity];
    slots = new int[2 * capacity];
  }

  int size() {
    return size;
  }

  boolean isFull() {
    return 2 * size == entries.length;
  }

  @Nullable Object keyAt(int entry) {
    return entries[2 * entry];
  }

  @Nullable Object valueAt(int entry) {
    return entries[2 * entry + 1];
  }

  void setValueAt(int entry, @Nullable Object value) {
    entries[2 * entry + 1] = value;
  }

  /** The number of the key's entry, or -1. */
  int find(Object key, Meter meter) {
    int mask = slots.length - 1;
    for (int slot = hash(key) & mask; ; slot = (slot + 1) & mask) {
      int entry = slots[slot] - 1;
      if (entry < 0 || LuaValues.rawEquals(key, entries[2 * entry], meter)) {
        return entry;
      }
    }
  }

  /** The same as {@link #find} and {@link #valueAt}, for the commonest kind of key. */
  @Nullable Object get(LuaString key) {
    int hash = key.hashCode();
    int mask = slots.length - 1;
    for (int slot = hash & mask; slots[slot] != 0; slot = (slot + 1) & mask) {
      int at = 2 * slots[slot];
      if (entries[at - 2] instanceof LuaString other
          && other.hashCode() == hash
          && other.equals(key)) {
        return entries[at - 1];
      }
    }
    return null;
  }

  /** Adds a key that is absent. There must be room. */
  void add(Object key, Object value) {
    int mask = slots.length - 1;
    int slot = hash(key) & mask;
    while (slots[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    entries[2 * size] = key;
    entries[2 * size + 1] = value;
    slots[slot] = ++size;
  }

  private static int hash(Object key) {
    // Adding zero makes the two zeros one.
    return key instanceof Double number
        ? LuaString.mix(Double.doubleToRawLongBits(number + 0.0))
        : key.hashCode();
  }
}
