package dev.ebb.store.table;

import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.SizeClasses;
import java.util.stream.IntStream;

/**
 * The slots of all keys whose hash starts with one prefix.
 *
 * <pre>
 * | prefix | home slots ............ | spill slots | always empty |     8 bytes each
 *
 * slot   bits 63..39                              38..0
 *        tag: the hash bits after the prefix      record's address / 4       (0: empty)
 * </pre>
 *
 * A tag's home is proportional to it. Slots are in order of their tags, each at its home or after
 * it with no gap in between. So a miss ends as early as a hit, a segment can be resized without
 * reading a key, and the whole table is in order of hash.
 */
final class Segment {
  static final int TAG_BITS = 25;
  static final long EMPTY = 0;

  private static final int REFERENCE_BITS = Long.SIZE - TAG_BITS;
  private static final int SLOT_BYTES = Long.BYTES;
  private static final int MAX_LOAD_PERCENT = 88;

  /** Small steps at the large end keep a growing table about 80% full at every size. */
  private static final int[] SIZES =
      IntStream.of(64, 128, 256, 512, 1024, 1536, 2048, 2720, 3200, 4096, 4600, 5400, 6500, 8192)
          .map(SizeClasses::roundUp)
          .toArray();

  /** How many of a hash's top bits are the prefix. */
  int depth;

  int count;

  private final Memory memory;
  private long address;

  private int homes;
  private int slots;
  private int sparseBelow;

  /** A segment with no memory yet. */
  Segment(Memory memory) {
    this.memory = memory;
  }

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

  /** The prefix of the segment that lies at an address, as the lowest hash that has it. */
  static long prefixAt(Memory memory, long address) {
    return memory.getLong(address);
  }

  /** The smallest size that holds these ordered slots with room to grow, or 0 if none does. */
  static int bytesFor(Longs ordered) {
    for (int bytes : SIZES) {
      int slots = slotsIn(bytes);
      int homes = homesIn(slots);
      if (hasRoomToGrow(ordered.size(), homes)) {
        int end = 0;
        for (int i = 0; i < ordered.size(); i++) {
          end = Math.max(end, home(tag(ordered.get(i)), homes)) + 1;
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
        .filter(bytes -> hasRoomToGrow(count, homesIn(slotsIn(bytes))))
        .findFirst()
        .orElseThrow();
  }

  private static boolean hasRoomToGrow(int count, int homes) {
    return count + count / 16 <= limitOf(homes);
  }

  private static int slotsIn(int bytes) {
    return bytes / SLOT_BYTES - 2;
  }

  private static int homesIn(int slots) {
    return slots - Math.min(16, slots / 4);
  }

  private static int limitOf(int homes) {
    return homes * MAX_LOAD_PERCENT / 100;
  }

  private static int home(int tag, int homes) {
    return (int) (((long) tag * homes) >>> TAG_BITS);
  }

  /** Lays the slots out in fresh memory, of the size that {@link #bytesFor} gave. */
  void fill(long address, int bytes, long prefix, Longs ordered) {
    memory.zero(address, bytes);
    memory.putLong(address, prefix);
    moveTo(address);
    slots = slotsIn(bytes);
    homes = homesIn(slots);
    count = ordered.size();
    // Slots that crowd one end, as when keys are deleted in scan order, fit no smaller size. The
    // second bound keeps such a segment from being rebuilt at every removal.
    sparseBelow = Math.min(fewKeys(), count - count / 4);
    int index = 0;
    for (int i = 0; i < count; i++) {
      index = Math.max(index, home(tag(ordered.get(i))));
      set(index++, ordered.get(i));
    }
  }

  /** Has a segment that was laid out empty shrink as if it had been laid out full. */
  void expectKeys() {
    sparseBelow = fewKeys();
  }

  private int fewKeys() {
    return (homes - 8) / 3;
  }

  void moveTo(long address) {
    this.address = address;
  }

  /** Forgets memory that has been freed. */
  void vacate() {
    address = Memory.NONE;
    homes = 0;
    slots = 0;
  }

  long address() {
    return address;
  }

  int slots() {
    return slots;
  }

  int home(int tag) {
    return home(tag, homes);
  }

  long homeAddress(int tag) {
    return addressOf(home(tag));
  }

  private long addressOf(int index) {
    return address + (1L + index) * SLOT_BYTES;
  }

  /** Whether the segment would be better off in a smaller size. */
  boolean isSparse() {
    return count < sparseBelow;
  }

  long get(int index) {
    return memory.getLong(addressOf(index));
  }

  void set(int index, long slot) {
    memory.putLong(addressOf(index), slot);
  }

  /** The first index from the tag's home on that is empty, or holds this tag or a higher one. */
  int seek(int tag) {
    int index = home(tag);
    for (long slot = get(index); slot != EMPTY && tag(slot) < tag; slot = get(index)) {
      index++;
    }
    return index;
  }

  /** The index of a slot that is in the segment. */
  int indexOf(long slot) {
    int index = home(tag(slot));
    for (long found = get(index); found != slot; found = get(++index)) {
      if (found == EMPTY) {
        throw new IllegalStateException("the record is not in the table");
      }
    }
    return index;
  }

  /** Returns false, and changes nothing, if the segment has to grow first. */
  boolean tryInsert(long slot) {
    if (count >= limitOf(homes)) {
      return false;
    }
    int index = seek(tag(slot));
    int gap = index;
    while (get(gap) != EMPTY) {
      gap++;
    }
    if (gap == slots) {
      return false;
    }
    memory.copy(addressOf(index), addressOf(index + 1), (gap - index) * SLOT_BYTES);
    set(index, slot);
    count++;
    return true;
  }

  void removeAt(int index) {
    int gap = index;
    for (long next = get(gap + 1); next != EMPTY && home(tag(next)) <= gap; next = get(gap + 1)) {
      set(gap++, next);
    }
    set(gap, EMPTY);
    count--;
  }

  /** Adds the slots in use to a list, in order. */
  void listInto(Longs ordered) {
    for (int index = 0; index < slots; index++) {
      long slot = get(index);
      if (slot != EMPTY) {
        ordered.add(slot);
      }
    }
  }
}
