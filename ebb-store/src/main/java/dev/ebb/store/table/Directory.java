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

  private final Memory memory;
  private final Heap heap;
  private final RecordKeys keys;

  private final Longs ordered = new Longs();
  private final int[] segmentsByDepth = new int[Integer.SIZE];
  private Segment[] segments;
  private int depth;

  /** The lowest hash whose segment {@link #prepareFor} has yet to size. */
  private long unprepared;

  Directory(PagePool pool, Meter meter, RecordKeys keys) {
    this.memory = pool.memory();
    this.keys = keys;
    this.heap = new Heap(pool, meter, this::moved);
    this.segments = new Segment[] {new Segment(memory)};
    segmentsByDepth[0] = 1;
  }

  private void moved(long from, long to) {
    segmentOf(Segment.prefixAt(memory, to)).moveTo(to);
  }

  Heap heap() {
    return heap;
  }

  /** The lowest hash that shares its top {@code depth} bits with this one. */
  static long prefixOf(long hash, int depth) {
    return hash & ~(-1L >>> depth);
  }

  Segment segmentOf(long hash) {
    return segments[indexOf(hash)];
  }

  private int indexOf(long hash) {
    // Two shifts, because Java takes a shift by 64 as one by 0.
    return (int) (hash >>> 1 >>> (Long.SIZE - 1 - depth));
  }

  /** See {@link KeyTable#prepareFor}. */
  boolean prepareFor(long keys) {
    boolean isDone = unprepared == 0 && depth > 0;
    if (keys <= PREPARED_AT_MOST || isDone) {
      return false;
    }
    int wantedDepth = Long.SIZE - Long.numberOfLeadingZeros((keys - 1) / PREPARED_AT_MOST);
    Segment segment = segmentOf(unprepared);
    long prefix = prefixOf(unprepared, segment.depth);
    ordered.clear();
    while (segment.depth < wantedDepth) {
      long upperPrefix = prefix | Long.MIN_VALUE >>> segment.depth;
      rebuildOrSplit(divide(segment, upperPrefix), upperPrefix, ordered);
    }
    rebuild(segment, prefix, Segment.bytesFor((int) (keys >>> wantedDepth)), ordered);
    segment.expectKeys();
    unprepared = (prefix | -1L >>> segment.depth) + 1;
    return unprepared != 0;
  }

  /** Rebuilds the hash's segment with one more slot. */
  void growWith(long hash, long slot) {
    Segment segment = segmentOf(hash);
    ordered.clear();
    segment.listInto(ordered);
    insertInOrder(ordered, slot);
    rebuildOrSplit(segment, prefixOf(hash, segment.depth), ordered);
  }

  /** Quick for a slot that belongs at or near the end. */
  private static void insertInOrder(Longs slots, long slot) {
    int index = slots.size();
    slots.add(slot);
    for (; index > 0 && Segment.tag(slots.get(index - 1)) > Segment.tag(slot); index--) {
      slots.set(index, slots.get(index - 1));
    }
    slots.set(index, slot);
  }

  private void rebuildOrSplit(Segment segment, long prefix, Longs slots) {
    int bytes = Segment.bytesFor(slots);
    if (bytes > 0) {
      rebuild(segment, prefix, bytes, slots);
      return;
    }
    // Each half's tags take in one more bit of the hash, and only the keys can supply it.
    Longs records = new Longs();
    for (int i = 0; i < slots.size(); i++) {
      records.add(Segment.record(slots.get(i)));
    }
    keys.prefetch(records);
    long sideBit = Long.MIN_VALUE >>> segment.depth;
    Longs lower = new Longs();
    Longs upper = new Longs();
    for (int i = 0; i < records.size(); i++) {
      long hash = keys.hashOf(records.get(i));
      long slot = Segment.slot(Segment.tagOf(hash, segment.depth + 1), records.get(i));
      insertInOrder((hash & sideBit) == 0 ? lower : upper, slot);
    }
    Segment sibling = divide(segment, prefix | sideBit);
    rebuildOrSplit(segment, prefix, lower);
    rebuildOrSplit(sibling, prefix | sideBit, upper);
  }

  private void rebuild(Segment segment, long prefix, int bytes, Longs slots) {
    long old = segment.address();
    segment.fill(heap.allocate(bytes), bytes, prefix, slots);
    if (old != Memory.NONE) {
      heap.free(old);
    }
  }

  /** Hands the upper half of a segment's range to a new segment. */
  private Segment divide(Segment segment, long upperPrefix) {
    if (segment.depth == depth) {
      Segment[] halved = segments;
      segments = new Segment[2 * halved.length];
      Arrays.setAll(segments, index -> halved[index / 2]);
      depth++;
    }
    segmentsByDepth[segment.depth]--;
    Segment sibling = new Segment(memory);
    sibling.depth = ++segment.depth;
    segmentsByDepth[segment.depth] += 2;
    assign(upperPrefix, sibling);
    return sibling;
  }

  private void assign(long prefix, Segment segment) {
    int first = indexOf(prefix);
    Arrays.fill(segments, first, first + (1 << (depth - segment.depth)), segment);
  }

  /** Merges the hash's segment with its siblings while they are small, or else trims it. */
  void shrink(long hash) {
    boolean merged = false;
    while (tryMerge(hash)) {
      merged = true;
    }
    Segment segment = segmentOf(hash);
    if (segment.depth == 0 && segment.count == 0) {
      heap.free(segment.address());
      segment.vacate();
    } else if (!merged) {
      ordered.clear();
      segment.listInto(ordered);
      rebuildOrSplit(segment, prefixOf(hash, segment.depth), ordered);
    }
  }

  private boolean tryMerge(long hash) {
    int halfDepth = segmentOf(hash).depth;
    if (halfDepth == 0) {
      return false;
    }
    long prefix = prefixOf(hash, halfDepth - 1);
    Segment lower = segmentOf(prefix);
    Segment upper = segmentOf(prefix | Long.MIN_VALUE >>> (halfDepth - 1));
    if (lower.depth != upper.depth || lower.count + upper.count > MERGE_AT_MOST) {
      return false;
    }
    ordered.clear();
    lower.listInto(ordered);
    upper.listInto(ordered);
    for (int i = 0; i < ordered.size(); i++) {
      int side = i < lower.count ? 0 : 1 << Segment.TAG_BITS;
      long slot = ordered.get(i);
      ordered.set(i, Segment.slot((side | Segment.tag(slot)) >>> 1, Segment.record(slot)));
    }
    int bytes = Segment.bytesFor(ordered);
    if (bytes == 0) {
      return false;
    }
    rebuild(lower, prefix, bytes, ordered);
    heap.free(upper.address());
    unite(lower, prefix);
    return true;
  }

  /** Hands a segment the range of its upper sibling. */
  private void unite(Segment segment, long prefix) {
    segmentsByDepth[segment.depth] -= 2;
    segmentsByDepth[--segment.depth]++;
    assign(prefix, segment);
    if (segmentsByDepth[depth] == 0) {
      Segment[] doubled = segments;
      segments = new Segment[doubled.length / 2];
      Arrays.setAll(segments, index -> doubled[2 * index]);
      depth--;
    }
  }
}
