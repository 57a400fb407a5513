package dev.ebb.store.table;

import dev.ebb.store.memory.Allocator;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.MemoryExhaustedException;
import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * Maps the top bits of a hash to its segment, as in extendible hashing, and resizes, splits and
 * merges segments. An empty table has one segment, which holds no memory.
 *
 * <p>New segments are laid out in full before they take the place of old ones, so a refusal of
 * memory leaves the table as it was.
 */
final class Directory {
  /** No segment is this word, since it has no address and is deeper than any can be. */
  static final long SEVERAL = Segment.vacant(31);

  /** Well under what a split leaves in two halves, so that a table cannot flap. */
  private static final int MERGE_AT_MOST = 512;

  /** Leaves the largest size of segment room for what chance adds to this average. */
  private static final int PREPARED_AT_MOST = 800;

  /** The lowest tag that a split sends to the upper of the two new segments. */
  private static final int UPPER_HALF = 1 << (Segment.TAG_BITS - 1);

  private final Memory memory;
  private final Allocator heap;
  private final RecordKeys keys;
  private final Longs ordered;
  private final Longs records;

  /** The segments that are to replace one, in order of hash, each followed by its count. */
  private final Longs successors;

  private final int slotBits;

  /** Is told the only segment, or {@link #SEVERAL}, whenever that may have changed. */
  private final LongConsumer onlySegment;

  /** It grows with the depth, since a cluster's node has thousands of shallow directories. */
  private int[] segmentsByDepth = new int[1];

  /** A segment that is less deep than the directory has a run of places. */
  private long[] segments = {Segment.vacant(0)};

  /** How many keys each segment has, at the first of its places. */
  private short[] counts = {0};

  private int depth;

  /** The lowest hash whose segment {@link #prepareFor} has yet to size. */
  private long unprepared;

  private int releasedPlaces;

  Directory(TableSpace space, LongConsumer onlySegment) {
    this.onlySegment = onlySegment;
    this.memory = space.memory;
    this.keys = space.keys;
    this.ordered = space.ordered;
    this.records = space.records;
    this.successors = space.successors;
    this.slotBits = space.slotBits;
    this.heap = space.heap.shareFor(this::moved);
    segmentsByDepth[0] = 1;
  }

  private void moved(long from, long to) {
    long prefix = Segment.prefixAt(memory, to);
    assign(prefix, Segment.movedTo(segmentOf(prefix), to), countOf(prefix));
  }

  /** Frees one segment of an abandoned table. Returns false if none is left. */
  boolean releaseSome() {
    if (releasedPlaces == segments.length) {
      return false;
    }
    long segment = segments[releasedPlaces];
    releasedPlaces += 1 << (depth - Segment.depth(segment));
    free(segment);
    return true;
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
    onlySegment.accept(Segment.depth(segment) == 0 ? segment : SEVERAL);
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
      rebuildOrSplit(hash);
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
      try {
        shrink(hash);
      } catch (MemoryExhaustedException | OutOfMemoryError refused) {
        // The key is gone all the same, and the next removal tries again.
      }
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
      int halfDepth = Segment.depth(segmentOf(prefix)) + 1;
      supersede(
          prefix,
          () -> {
            addSuccessor(prefix, halfDepth, Segment.bytesFor(0), 0, 0);
            addSuccessor(upperHalfOf(prefix, halfDepth - 1), halfDepth, Segment.bytesFor(0), 0, 0);
          });
    }
    long old = segmentOf(prefix);
    int bytes = Segment.bytesFor((int) (keys >>> wantedDepth));
    long segment = Segment.expectingKeys(layOut(prefix, Segment.depth(old), bytes, 0, 0));
    assign(prefix, segment, 0);
    free(old);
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

  /** Makes the listed slots the content of the hash's segment. */
  private void rebuildOrSplit(long hash) {
    int oldDepth = Segment.depth(segmentOf(hash));
    long prefix = prefixOf(hash, oldDepth);
    supersede(prefix, () -> addSuccessors(prefix, oldDepth, 0, ordered.size()));
  }

  /** Lays out one segment for a range of the listed slots, or more if they fit in none. */
  private void addSuccessors(long prefix, int prefixBits, int from, int to) {
    int bytes = Segment.bytesFor(ordered, from, to);
    if (bytes > 0) {
      addSuccessor(prefix, prefixBits, bytes, from, to);
      return;
    }
    int middle = from;
    while (middle < to && Segment.tag(ordered.get(middle)) < UPPER_HALF) {
      middle++;
    }
    retag(from, middle, prefixBits + 1);
    retag(middle, to, prefixBits + 1);
    addSuccessors(prefix, prefixBits + 1, from, middle);
    addSuccessors(upperHalfOf(prefix, prefixBits), prefixBits + 1, middle, to);
  }

  private void addSuccessor(long prefix, int prefixBits, int bytes, int from, int to) {
    while (prefixBits > depth) {
      resize(depth + 1);
    }
    successors.add(layOut(prefix, prefixBits, bytes, from, to));
    successors.add(to - from);
  }

  private static long upperHalfOf(long prefix, int prefixBits) {
    return prefix | Long.MIN_VALUE >>> prefixBits;
  }

  /** Puts the successors that a step lays out in place of a segment: all of them, or none. */
  private void supersede(long prefix, Runnable layOutSuccessors) {
    successors.clear();
    try {
      layOutSuccessors.run();
    } catch (RuntimeException | OutOfMemoryError fault) {
      for (int i = 0; i < successors.size(); i += 2) {
        free(successors.get(i));
      }
      throw fault;
    }
    long old = segmentOf(prefix);
    segmentsByDepth[Segment.depth(old)]--;
    for (int i = 0; i < successors.size(); i += 2) {
      long segment = successors.get(i);
      segmentsByDepth[Segment.depth(segment)]++;
      assign(
          Segment.prefixAt(memory, Segment.address(segment)), segment, (int) successors.get(i + 1));
    }
    free(old);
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
      ordered.set(i, Segment.slot(Segment.tagOf(keys.hashOf(record), slotBits + newDepth), record));
      sinkIntoOrder(from, i);
    }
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

  private void resize(int newDepth) {
    long[] newSegments = new long[1 << newDepth];
    short[] newCounts = new short[1 << newDepth];
    for (int place = 0; place < newSegments.length; place++) {
      int oldPlace = newDepth > depth ? place / 2 : place * 2;
      newSegments[place] = segments[oldPlace];
      newCounts[place] = counts[oldPlace];
    }
    segmentsByDepth = Arrays.copyOf(segmentsByDepth, newDepth + 1);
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
    if (Segment.depth(segment) == 0 && counts[0] == 0) {
      free(segment);
      assign(0, Segment.vacant(0), 0);
    } else if (!merged) {
      list(segment);
      rebuildOrSplit(hash);
    }
  }

  private boolean tryMerge(long hash) {
    int halfDepth = Segment.depth(segmentOf(hash));
    if (halfDepth == 0) {
      return false;
    }
    long prefix = prefixOf(hash, halfDepth - 1);
    long upperPrefix = upperHalfOf(prefix, halfDepth - 1);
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
    while (segmentsByDepth[depth] == 0) {
      resize(depth - 1);
    }
    return true;
  }
}
