package dev.ebb.store.table;

import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.SharedHeap;
import dev.ebb.store.memory.SizeClasses;
import java.util.stream.IntStream;

/**
 * The slots of all keys whose hash starts with one prefix.
 *
 * <pre>
 * | prefix | home slots ............ | spill slots | always empty |     4 bytes, then 8 each
 *
 * slot      bits 63..39                              38..0
 *           tag: the hash bits after the prefix      record's address / 4       (0: empty)
 *
 * segment   bits 63..25    24..15   14..5                       4..0
 *           address / 4    slots    fewer keys are too sparse   depth: bits of the prefix
 * </pre>
 *
 * A tag's home is proportional to it. Slots are in order of their tags, each at its home or after
 * it with no gap in between. So a miss ends as early as a hit, a segment can be resized without
 * reading a key, and the whole table is in order of hash.
 *
 * <p>A segment is passed around as one word, so a lookup reads no object on its way to the slots.
 */
final class Segment {
  static final int TAG_BITS = 25;
  static final long EMPTY = 0;

  private static final int REFERENCE_BITS = Long.SIZE - TAG_BITS;
  private static final int SLOT_BYTES = Long.BYTES;
  private static final int PREFIX_BYTES = Integer.BYTES;
  private static final int MAX_LOAD_PERCENT = 88;

  private static final int ADDRESS_SHIFT = 25;
  private static final int SLOTS_SHIFT = 15;
  private static final int SPARSE_SHIFT = 5;
  private static final int COUNT_MASK = 0x3FF;
  private static final int DEPTH_MASK = 0x1F;

  /** Small steps at the large end keep a growing table about 80% full at every size. */
  private static final int[] SIZES =
      IntStream.of(64, 128, 256, 512, 1024, 1536, 2048, 2720, 3200, 4096, 4600, 5400, 6500, 8192)
          .map(bytes -> SizeClasses.roundUp(bytes) - SharedHeap.HEADER_BYTES)
          .toArray();

  private Segment() {}

  static long slot(int tag, long record) {
    return (long) tag << REFERENCE_BITS | record >>> 2;
  }

  static int tag(long slot) {
    return (int) (slot >>> REFERENCE_BITS);
  }

  static long record(long slot) {
    return (slot & ((1L << REFERENCE_BITS) - 1)) << 2;
  }

  static int tagOf(long hash, int depth) {
    return (int) (hash << depth >>> REFERENCE_BITS);
  }

  /** A segment that has no memory yet. */
  static long vacant(int depth) {
    return depth;
  }

  static int depth(long segment) {
    return (int) segment & DEPTH_MASK;
  }

  static long address(long segment) {
    return segment >>> ADDRESS_SHIFT << 2;
  }

  static long movedTo(long segment, long address) {
    return address >>> 2 << ADDRESS_SHIFT | (segment & ((1L << ADDRESS_SHIFT) - 1));
  }

  static int slots(long segment) {
    return (int) (segment >>> SLOTS_SHIFT) & COUNT_MASK;
  }

  /** Whether a segment with this many keys would be better off in a smaller size. */
  static boolean isSparse(long segment, int count) {
    return count < ((int) (segment >>> SPARSE_SHIFT) & COUNT_MASK);
  }

  /** Has a segment that was laid out empty shrink as if it had been laid out full. */
  static long expectingKeys(long segment) {
    return segment | (long) fewKeys(slots(segment)) << SPARSE_SHIFT;
  }

  private static int fewKeys(int slots) {
    return Math.max(0, (homesIn(slots) - 8) / 3);
  }

  /** The prefix of the segment that lies at an address, as the lowest hash that has it. */
  static long prefixAt(Memory memory, long address) {
    return (long) memory.getInt(address) << Integer.SIZE;
  }

  /** The smallest size that holds a range of ordered slots with room to grow, or else 0. */
  static int bytesFor(Longs ordered, int from, int to) {
    for (int bytes : SIZES) {
      int slots = slotsIn(bytes);
      if (hasRoomToGrow(to - from, slots)) {
        int end = 0;
        for (int i = from; i < to; i++) {
          end = Math.max(end, homeAmong(slots, tag(ordered.get(i)))) + 1;
        }
        if (end <= slots) {
          return bytes;
        }
      }
    }
    return 0;
  }

  /** The same for slots that are yet to come, which some size must hold. */
  static int bytesFor(int count) {
    return IntStream.of(SIZES)
        .filter(bytes -> hasRoomToGrow(count, slotsIn(bytes)))
        .findFirst()
        .orElseThrow();
  }

  private static boolean hasRoomToGrow(int count, int slots) {
    return count + count / 16 <= limitOf(slots);
  }

  private static int slotsIn(int bytes) {
    return (bytes - PREFIX_BYTES) / SLOT_BYTES - 1;
  }

  private static int homesIn(int slots) {
    return slots - Math.min(16, slots >>> 2);
  }

  private static int limitOf(int slots) {
    return homesIn(slots) * MAX_LOAD_PERCENT / 100;
  }

  private static int homeAmong(int slots, int tag) {
    return (int) (((long) tag * homesIn(slots)) >>> TAG_BITS);
  }

  /** The segment for {@code count} keys in fresh memory, of a size that {@link #bytesFor} gave. */
  static long of(long address, int bytes, int depth, int count) {
    int slots = slotsIn(bytes);
    // Slots that crowd one end, as when keys are deleted in scan order, fit no smaller size. The
    // second bound keeps such a segment from being rebuilt at every removal.
    int sparseBelow = Math.min(fewKeys(slots), count - count / 4);
    return movedTo(
        (long) slots << SLOTS_SHIFT | (long) sparseBelow << SPARSE_SHIFT | depth, address);
  }

  /** Lays a range of ordered slots out in a new segment. */
  static void fill(Memory memory, long segment, long prefix, Longs ordered, int from, int to) {
    memory.putInt(address(segment), (int) (prefix >>> Integer.SIZE));
    memory.zero(addressOf(segment, 0), (slots(segment) + 1) * SLOT_BYTES);
    int index = 0;
    for (int i = from; i < to; i++) {
      index = Math.max(index, home(segment, tag(ordered.get(i))));
      set(memory, segment, index++, ordered.get(i));
    }
  }

  static int home(long segment, int tag) {
    return homeAmong(slots(segment), tag);
  }

  static long addressOf(long segment, int index) {
    return address(segment) + PREFIX_BYTES + (long) index * SLOT_BYTES;
  }

  static long get(Memory memory, long segment, int index) {
    return memory.getLong(address(segment), PREFIX_BYTES + index * SLOT_BYTES);
  }

  static void set(Memory memory, long segment, int index, long slot) {
    memory.putLong(addressOf(segment, index), slot);
  }

  /** The first index from the tag's home on that is empty, or holds this tag or a higher one. */
  static int seek(Memory memory, long segment, int tag) {
    for (int index = home(segment, tag); ; index++) {
      long slot = get(memory, segment, index);
      if (slot == EMPTY || tag(slot) >= tag) {
        return index;
      }
    }
  }

  /** The index of a slot that is in the segment. */
  static int indexOf(Memory memory, long segment, long slot) {
    for (int index = home(segment, tag(slot)); ; index++) {
      long found = get(memory, segment, index);
      if (found == slot) {
        return index;
      }
      if (found == EMPTY) {
        throw new IllegalStateException("the record is not in the table");
      }
    }
  }

  /** Returns false, and changes nothing, if a segment of {@code count} keys has to grow first. */
  static boolean tryInsert(Memory memory, long segment, int count, long slot) {
    if (count >= limitOf(slots(segment))) {
      return false;
    }
    int index = seek(memory, segment, tag(slot));
    int gap = index;
    while (get(memory, segment, gap) != EMPTY) {
      gap++;
    }
    if (gap == slots(segment)) {
      return false;
    }
    long place = addressOf(segment, index);
    memory.copy(place, place + SLOT_BYTES, (gap - index) * SLOT_BYTES);
    memory.putLong(place, slot);
    return true;
  }

  static void remove(Memory memory, long segment, long slot) {
    int gap = indexOf(memory, segment, slot);
    while (true) {
      long next = get(memory, segment, gap + 1);
      if (next == EMPTY || home(segment, tag(next)) > gap) {
        set(memory, segment, gap, EMPTY);
        return;
      }
      set(memory, segment, gap++, next);
    }
  }

  /** Adds the slots in use to a list, in order. */
  static void listInto(Memory memory, long segment, Longs ordered) {
    for (int index = 0; index < slots(segment); index++) {
      long slot = get(memory, segment, index);
      if (slot != EMPTY) {
        ordered.add(slot);
      }
    }
  }
}
