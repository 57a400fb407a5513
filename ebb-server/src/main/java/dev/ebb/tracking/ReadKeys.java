package dev.ebb.tracking;

import dev.ebb.client.Clients;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The keys that clients have read, in any database, each with the sorted ids of its readers. The
 * key that was read longest ago comes first.
 */
final class ReadKeys {
  /** What the map holds for one key, beside its name and ids. */
  private static final int OVERHEAD_BYTES = 120;

  private static final long[] NOBODY = {};

  private final Clients clients;
  private final Map<String, long[]> readers = new LinkedHashMap<>(16, 0.75f, true);
  private long items;
  private long nameBytes;

  ReadKeys(Clients clients) {
    this.clients = clients;
  }

  void add(String key, long id) {
    long[] ids = readers.getOrDefault(key, NOBODY);
    if (Arrays.binarySearch(ids, id) >= 0) {
      return;
    }
    // Readers that have left would otherwise pile up on a key that never changes.
    long[] kept =
        Integer.bitCount(ids.length) == 1
            ? Arrays.stream(ids).filter(reader -> clients.find(reader) != null).toArray()
            : ids;
    int at = -Arrays.binarySearch(kept, id) - 1;
    long[] grown = Arrays.copyOf(kept, kept.length + 1);
    System.arraycopy(kept, at, grown, at + 1, kept.length - at);
    grown[at] = id;
    readers.put(key, grown);
    items += grown.length - ids.length;
    nameBytes += ids.length == 0 ? key.length() : 0;
  }

  /** Forgets a key, and returns the ids of its readers. */
  long[] remove(String key) {
    long[] ids = readers.remove(key);
    if (ids == null) {
      return NOBODY;
    }
    items -= ids.length;
    nameBytes -= key.length();
    return ids;
  }

  String oldest() {
    return readers.keySet().iterator().next();
  }

  int keyCount() {
    return readers.size();
  }

  /** The number of pairs of a key and a reader. */
  long itemCount() {
    return items;
  }

  long heapBytes() {
    return (long) readers.size() * OVERHEAD_BYTES + nameBytes + items * Long.BYTES;
  }
}
