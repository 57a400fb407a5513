package dev.ebb.stats;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest commands that took long. They lie on the heap, so their bytes are bounded too. */
public final class SlowLog {
  /** What the heap holds for an entry, or for one of its words, beside the text. */
  private static final int OVERHEAD_BYTES = 64;

  /** One slow command. Strings have one char for each byte. */
  public record Item(
      long id, long epochSeconds, long micros, List<String> words, String address, String name) {
    private long heapBytes() {
      return 3L * OVERHEAD_BYTES
          + name.length()
          + words.stream().mapToLong(word -> OVERHEAD_BYTES + word.length()).sum();
    }
  }

  private final long maxBytes;
  private final Deque<Item> items = new ArrayDeque<>();
  private long maxLength;
  private long bytes;
  private long nextId;

  public SlowLog(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  public void add(long epochSeconds, long micros, List<String> words, String address, String name) {
    Item item = new Item(nextId++, epochSeconds, micros, words, address, name);
    items.addFirst(item);
    bytes += item.heapBytes();
    trim();
  }

  public void limitTo(long maxLength) {
    this.maxLength = maxLength;
    trim();
  }

  private void trim() {
    while (items.size() > maxLength || bytes > maxBytes) {
      bytes -= items.removeLast().heapBytes();
    }
  }

  /** The newest first. */
  public List<Item> latest(long count) {
    return items.stream().limit(count).toList();
  }

  public int size() {
    return items.size();
  }

  public void clear() {
    items.clear();
    bytes = 0;
  }
}
