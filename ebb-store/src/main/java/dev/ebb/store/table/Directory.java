package dev.ebb.store.table;

import dev.ebb.store.memory.Heap;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PagePool;
import java.util.Arrays;

/**
 * Maps the top bits of a hash to its segment, as in extendible hashing, and resizes, splits and
 * merges segments. An empty table has one segment, which holds no memory.
 */
final class Directory {
  /** Well under what a split leaves in two halves, so that a table cannot flap. */
  private static final int MERGE_AT_MOST = 512;

  /** Leaves the largest size of segment room for what chance adds to this average. */
  private static final int PREPARED_AT_MOST = 800;

  /** The lowest tag that a split sends to the upper of the two new segments. */
  private static final int UPPER_HALF = 1 << (Segment.TAG_BITS - 1);

  private final Memory memory;
  private final Heap heap;
  private final RecordKeys keys;

  private final Longs ordered = new Longs();
  private final Longs records = new Longs();
  private final int[] segmentsByDepth = new int[Integer.SIZE];

  /** A segment that is less deep than the directory has a run of places. */
  private long[] segments = {Segment.vacant(0)};

  /** How many keys each segment has, at the first of its places. */
  private short[] counts = {0};

  private int depth;

  /** The lowest hash whose segment {@link #prepareFor} has yet to size. */
  private long unprepared;

  Directory(PagePool pool, Meter meter, RecordKeys keys) {
    this.memory = pool.memory();
    this.keys = keys;
    this.heap = new Heap(pool, meter, this::moved);
    segmentsByDepth[0] = 1;
  }

  private void moved(long from, long to) {
    long prefix = Segment.prefixAt(memory, to);
    assign(prefix, Segment.movedTo(segmentOf(prefix), to), countOf(prefix));
  }

  Heap heap() {
    return heap;
  }

  /** The lowest hash that shares its top {@code depth} bits with this one. */
  static long prefixOf(long hash, int depth) {
    return hash & ~(-1L >>> depth);
  }

  long segmentOf(long hash) {
    return segments[placeOf(hash)];
  }

  private int placeOf(long hash) {
    // Two shifts, because Java takes a shift by 64 as one by 0.
    return (int) (hash >>> 1 >>> (Long.SIZE - 1 - depth));
  }

  private int firstPlaceOf(long hash, long segment) {
    return placeOf(prefixOf(hash, Segment.depth(segment)));
  }

  private int countOf(long hash) {
    return counts[firstPlaceOf(hash, segmentOf(hash))];
  }

  private void assign(long prefix, long segment, int count) {
    int first = placeOf(prefix);
    Arrays.fill(segments, first, first + (1 << (depth - Segment.depth(segment))), segment);
    counts[first] = (short) count;
  }

  private static long slotOf(long segment, long hash, long record) {
    return Segment.slot(Segment.tagOf(hash, Segment.depth(segment)), record);
  }

  void insert(long hash, long record) {
    long segment = segmentOf(hash);
    long slot = slotOf(segment, hash, record);
    int place = firstPlaceOf(hash, segment);
    if (Segment.tryInsert(memory, segment, counts[place], slot)) {
      counts[place]++;
    } else {
      list(segment);
      ordered.add(slot);
      sinkIntoOrder(0, ordered.size() - 1);
      rebuildOrSplit(hash, 0, ordered.size());
    }
  }

  void replace(long hash, long oldRecord, long newRecord) {
    long segment = segmentOf(hash);
    int index = Segment.indexOf(memory, segment, slotOf(segment, hash, oldRecord));
    Segment.set(memory, segment, index, slotOf(segment, hash, newRecord));
  }

  void remove(long hash, long record) {
    long segment = segmentOf(hash);
    Segment.remove(memory, segment, slotOf(segment, hash, record));
    int count = --counts[firstPlaceOf(hash, segment)];
    if (count == 0 || Segment.isSparse(segment, count)) {
      shrink(hash);
    }
  }

  /** See {@link KeyTable#prepareFor}. */
  boolean prepareFor(long keys) {
    boolean isDone = unprepared == 0 && depth > 0;
    if (keys <= PREPARED_AT_MOST || isDone) {
      return false;
    }
    int wantedDepth = Long.SIZE - Long.numberOfLeadingZeros((keys - 1) / PREPARED_AT_MOST);
    long prefix = prefixOf(unprepared, Segment.depth(segmentOf(unprepared)));
    while (Segment.depth(segmentOf(prefix)) < wantedDepth) {
      rebuildOrSplit(divide(prefix), 0, 0);
    }
    rebuild(prefix, Segment.bytesFor((int) (keys >>> wantedDepth)), 0, 0);
    long segment = Segment.expectingKeys(segmentOf(prefix));
    assign(prefix, segment, 0);
    unprepared = (prefix | -1L >>> Segment.depth(segment)) + 1;
    return unprepared != 0;
  }

  private void list(long segment) {
    ordered.clear();
    Segment.listInto(memory, segment, ordered);
  }

  /** Moves one of the listed slots down, no further than {@code from}, to where it belongs. */
  private void sinkIntoOrder(int from, int index) {
    long slot = ordered.get(index);
    int place = index;
    for (; place > from && Segment.tag(ordered.get(place - 1)) > Segment.tag(slot); place--) {
      ordered.set(place, ordered.get(place - 1));
    }
    ordered.set(place, slot);
  }

  /** Makes a range of the listed slots the content of the hash's segment. */
  private void rebuildOrSplit(long hash, int from, int to) {
    int oldDepth = Segment.depth(segmentOf(hash));
    long prefix = prefixOf(hash, oldDepth);
    int bytes = Segment.bytesFor(ordered, from, to);
    if (bytes > 0) {
      rebuild(prefix, bytes, from, to);
      return;
    }
    int middle = from;
    while (middle < to && Segment.tag(ordered.get(middle)) < UPPER_HALF) {
      middle++;
    }
    retag(from, middle, oldDepth + 1);
    retag(middle, to, oldDepth + 1);
    long upperPrefix = divide(prefix);
    rebuildOrSplit(prefix, from, middle);
    rebuildOrSplit(upperPrefix, middle, to);
  }

  /** After a split the tags take in one more bit of the hash, and only the keys can supply it. */
  private void retag(int from, int to, int newDepth) {
    records.clear();
    for (int i = from; i < to; i++) {
      records.add(Segment.record(ordered.get(i)));
    }
    keys.prefetch(records);
    for (int i = from; i < to; i++) {
      long record = records.get(i - from);
      ordered.set(i, Segment.slot(Segment.tagOf(keys.hashOf(record), newDepth), record));
      sinkIntoOrder(from, i);
    }
  }

  private void rebuild(long prefix, int bytes, int from, int to) {
    long old = segmentOf(prefix);
    assign(prefix, layOut(prefix, Segment.depth(old), bytes, from, to), to - from);
    free(old);
  }

  private long layOut(long prefix, int prefixBits, int bytes, int from, int to) {
    long segment = Segment.of(heap.allocate(bytes), bytes, prefixBits, to - from);
    Segment.fill(memory, segment, prefix, ordered, from, to);
    return segment;
  }

  private void free(long segment) {
    if (Segment.address(segment) != Memory.NONE) {
      heap.free(Segment.address(segment));
    }
  }

  /** Puts two vacant segments in place of one, and returns the prefix of the upper. */
  private long divide(long prefix) {
    long whole = segmentOf(prefix);
    int wholeDepth = Segment.depth(whole);
    if (wholeDepth == depth) {
      resize(depth + 1);
    }
    segmentsByDepth[wholeDepth]--;
    segmentsByDepth[wholeDepth + 1] += 2;
    long upperPrefix = prefix | Long.MIN_VALUE >>> wholeDepth;
    assign(prefix, Segment.vacant(wholeDepth + 1), 0);
    assign(upperPrefix, Segment.vacant(wholeDepth + 1), 0);
    free(whole);
    return upperPrefix;
  }

  private void resize(int newDepth) {
    long[] newSegments = new long[1 << newDepth];
    short[] newCounts = new short[1 << newDepth];
    for (int place = 0; place < newSegments.length; place++) {
      int oldPlace = newDepth > depth ? place / 2 : place * 2;
      newSegments[place] = segments[oldPlace];
      newCounts[place] = counts[oldPlace];
    }
    segments = newSegments;
    counts = newCounts;
    depth = newDepth;
  }

  /** Merges the hash's segment with its siblings while they are small, or else trims it. */
  private void shrink(long hash) {
    boolean merged = false;
    while (tryMerge(hash)) {
      merged = true;
    }
    long segment = segmentOf(hash);
    if (depth == 0 && counts[0] == 0) {
      free(segment);
      segments[0] = Segment.vacant(0);
    } else if (!merged) {
      list(segment);
      rebuildOrSplit(hash, 0, ordered.size());
    }
  }

  private boolean tryMerge(long hash) {
    int halfDepth = Segment.depth(segmentOf(hash));
    if (halfDepth == 0) {
      return false;
    }
    long prefix = prefixOf(hash, halfDepth - 1);
    long upperPrefix = prefix | Long.MIN_VALUE >>> (halfDepth - 1);
    long lower = segmentOf(prefix);
    long upper = segmentOf(upperPrefix);
    int lowerCount = countOf(prefix);
    int count = lowerCount + countOf(upperPrefix);
    if (Segment.depth(lower) != Segment.depth(upper) || count > MERGE_AT_MOST) {
      return false;
    }
    list(lower);
    Segment.listInto(memory, upper, ordered);
    for (int i = 0; i < count; i++) {
      long slot = ordered.get(i);
      int tag = (i < lowerCount ? 0 : UPPER_HALF) | Segment.tag(slot) >>> 1;
      ordered.set(i, Segment.slot(tag, Segment.record(slot)));
    }
    int bytes = Segment.bytesFor(ordered, 0, count);
    if (bytes == 0) {
      return false;
    }
    assign(prefix, layOut(prefix, halfDepth - 1, bytes, 0, count), count);
    free(lower);
    free(upper);
    segmentsByDepth[halfDepth] -= 2;
    segmentsByDepth[halfDepth - 1]++;
    if (segmentsByDepth[depth] == 0) {
      resize(depth - 1);
    }
    return true;
  }
}
