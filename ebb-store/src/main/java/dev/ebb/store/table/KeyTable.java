package dev.ebb.store.table;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.HashSlots;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import java.util.Arrays;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Finds records by key. The table is a row of {@link Segment}s in order of hash, which grow, split,
 * shrink and merge one at a time, so no step handles more than a thousand keys.
 *
 * <p>A scan's cursor is a position in that order. It means the same whatever the table's size, so a
 * scan meets every key that is present from its start to its end.
 *
 * <p>In a cluster the hashes begin with their slots, which keys do not fill evenly. So each slot
 * has a {@link Directory} of its own for the rest of the hash, and draws go by the slots' sizes.
 */
public final class KeyTable {
  /** A cursor is the top 31 bits of a hash, since many clients keep it in an {@code int}. */
  private static final int CURSOR_SHIFT = Long.SIZE - 31;

  private static final int RANDOM_PROBES = 32;

  /** A slot's keys may have a hash tag and much else in common, so a sample has so many runs. */
  private static final int RUNS_PER_SAMPLE = 8;

  private final TableSpace space;
  private final Memory memory;
  private final RecordKeys keys;

  /** The top bits of a hash that a directory does not see. */
  private final int slotBits;

  /** The only directory; or, with slots, the one that all share while they are empty. */
  private final Directory directory;

  private final @Nullable SlotSizes slotSizes;
  private final Directory[] bySlot;

  /**
   * Each slot's only segment, or {@link Directory#SEVERAL}. Up to ten million keys or so, this
   * saves a lookup two cache misses on its way to the segment.
   */
  private final long[] onlySegments;

  private final Longs homes = new Longs();

  /**
   * The hashes of the last prefetch, and the record that each seemed to have, until the table next
   * changes. Lookups that come in the same order need not search again.
   */
  private final Longs foreseenHashes = new Longs();

  private final Longs foreseenRecords = new Longs();
  private int nextForeseen;
  private long size;
  private int releasedSlots;

  public KeyTable(TableSpace space) {
    this(space, space.slotBits > 0);
  }

  private KeyTable(TableSpace space, boolean keepsSlotsApart) {
    this.space = space;
    this.memory = space.memory;
    this.keys = space.keys;
    this.slotBits = space.slotBits;
    this.directory = new Directory(space, segment -> {});
    this.onlySegments = new long[keepsSlotsApart ? HashSlots.COUNT : 0];
    this.slotSizes = keepsSlotsApart ? new SlotSizes() : null;
    this.bySlot = new Directory[keepsSlotsApart ? HashSlots.COUNT : 0];
    Arrays.fill(bySlot, directory);
  }

  /** A table that mixes the slots. Its cursors have nothing to do with {@link #cursorOf}. */
  public static KeyTable ignoringSlots(TableSpace space) {
    return new KeyTable(space, false);
  }

  public long size() {
    return size;
  }

  public int sizeOfSlot(int slot) {
    return Objects.requireNonNull(slotSizes).of(slot);
  }

  public Buckets buckets() {
    return new Buckets(size, slotSizes);
  }

  private Directory directoryOf(long hash) {
    return slotSizes == null ? directory : bySlot[HashSlots.inHash(hash)];
  }

  private long segmentOf(long hash) {
    if (slotSizes == null) {
      return directory.segmentOf(hash << slotBits);
    }
    long only = onlySegments[HashSlots.inHash(hash)];
    return only != Directory.SEVERAL ? only : directoryOf(hash).segmentOf(hash << slotBits);
  }

  private int tagOf(long hash, long segment) {
    return Segment.tagOf(hash, slotBits + Segment.depth(segment));
  }

  /** A directory without keys has one segment, which has no memory. */
  private static boolean isVacant(long segment) {
    return Segment.address(segment) == Memory.NONE;
  }

  /**
   * Lays out one more segment of an empty table that is about to get this many keys, so that it
   * need not grow. Returns false when none is left. The table can be used after any step.
   */
  public boolean prepareFor(long keys) {
    return size == 0 && slotSizes == null && directory.prepareFor(keys);
  }

  /** The record that has this key, or {@link Memory#NONE}. */
  public long find(long hash, Bytes key) {
    if (nextForeseen < foreseenHashes.size() && foreseenHashes.get(nextForeseen) == hash) {
      long record = foreseenRecords.get(nextForeseen++);
      if (keys.hasKey(record, key)) {
        return record;
      }
    }
    return search(hash, key);
  }

  private long search(long hash, Bytes key) {
    long segment = segmentOf(hash);
    if (size == 0 || isVacant(segment)) {
      return Memory.NONE;
    }
    int tag = tagOf(hash, segment);
    for (int index = Segment.home(segment, tag); ; index++) {
      long slot = Segment.get(memory, segment, index);
      if (slot == Segment.EMPTY || Segment.tag(slot) > tag) {
        return Memory.NONE;
      }
      if (Segment.tag(slot) == tag && keys.hasKey(Segment.record(slot), key)) {
        return Segment.record(slot);
      }
    }
  }

  /** Adds a record whose key is not in the table. If memory is refused, nothing has changed. */
  public void insert(long hash, long record) {
    foreseenHashes.clear();
    if (slotSizes == null) {
      directory.insert(hash << slotBits, record);
    } else {
      int slot = HashSlots.inHash(hash);
      if (bySlot[slot] == directory) {
        bySlot[slot] = new Directory(space, segment -> onlySegments[slot] = segment);
      }
      bySlot[slot].insert(hash << slotBits, record);
      slotSizes.add(slot, 1);
    }
    size++;
  }

  /** Points a key's slot at its new record. */
  public void replace(long hash, long oldRecord, long newRecord) {
    foreseenHashes.clear();
    directoryOf(hash).replace(hash << slotBits, oldRecord, newRecord);
  }

  public void remove(long hash, long record) {
    foreseenHashes.clear();
    directoryOf(hash).remove(hash << slotBits, record);
    if (slotSizes != null) {
      slotSizes.add(HashSlots.inHash(hash), -1);
    }
    size--;
  }

  private static long unknownBits(int knownBits) {
    return ~(-1L << (Long.SIZE - knownBits));
  }

  /** Adds every record whose hash may start with the top {@code bits} of {@code hash}. */
  public void collect(long hash, int bits, Longs records) {
    long segment = segmentOf(hash);
    if (size == 0 || isVacant(segment)) {
      return;
    }
    long unknownBits = unknownBits(bits);
    int lowest = tagOf(hash & ~unknownBits, segment);
    int highest = tagOf(hash | unknownBits, segment);
    int lastHome = Segment.home(segment, highest);
    for (int index = Segment.seek(memory, segment, lowest); ; index++) {
      long slot = Segment.get(memory, segment, index);
      if (slot == Segment.EMPTY ? index >= lastHome : Segment.tag(slot) > highest) {
        return;
      }
      if (slot != Segment.EMPTY) {
        records.add(Segment.record(slot));
      }
    }
  }

  /** Like {@link #collect}, for so few bits that their records may lie in several segments. */
  public void collectAll(long hash, int bits, Longs records) {
    if (size > 0 && slotBits + Segment.depth(segmentOf(hash)) > bits) {
      long nextBit = Long.MIN_VALUE >>> bits;
      collectAll(hash & ~nextBit, bits + 1, records);
      collectAll(hash | nextBit, bits + 1, records);
    } else {
      collect(hash, bits, records);
    }
  }

  /** A scan has passed a hash once its cursor is above this. */
  public static long cursorOf(long hash) {
    return hash >>> CURSOR_SHIFT;
  }

  /**
   * Has the processor cache the slots, and then the records, that lookups of these hashes will
   * read. Only the top {@code bits} of each hash are known, and the rest are 0. Returns how many
   * seem to have a record.
   */
  public int prefetch(Longs hashes, int bits) {
    if (size == 0) {
      return 0;
    }
    prefetchSlots(hashes);
    foreseenHashes.clear();
    foreseenRecords.clear();
    nextForeseen = 0;
    for (int i = 0; i < hashes.size(); i++) {
      long hash = hashes.get(i);
      long segment = segmentOf(hash);
      long slot =
          isVacant(segment)
              ? Segment.EMPTY
              : Segment.get(memory, segment, Segment.seek(memory, segment, tagOf(hash, segment)));
      if (slot != Segment.EMPTY && Segment.tag(slot) <= tagOf(hash | unknownBits(bits), segment)) {
        foreseenHashes.add(hash);
        foreseenRecords.add(Segment.record(slot));
      }
    }
    keys.prefetch(foreseenRecords);
    if (bits == Long.SIZE) {
      keys.prefetchValues(foreseenRecords);
    }
    return foreseenRecords.size();
  }

  /** The first half of {@link #prefetch}, which is all that an insertion needs. */
  public void prefetchSlots(Longs hashes) {
    homes.clear();
    for (int i = 0; i < hashes.size(); i++) {
      long segment = segmentOf(hashes.get(i));
      if (!isVacant(segment)) {
        homes.add(Segment.addressOf(segment, Segment.home(segment, tagOf(hashes.get(i), segment))));
      }
    }
    memory.prefetch(homes);
  }

  /**
   * Adds about {@code count} records from {@code cursor} on, and returns the cursor to go on from.
   * A whole scan starts and ends with 0.
   */
  public long scan(long cursor, int count, Longs records) {
    if (size == 0) {
      return 0;
    }
    long position = cursor << CURSOR_SHIFT;
    int wanted = records.size() + count;
    do {
      position = scanSegment(inUseFrom(position), wanted, records);
      // The segments of a huge slot can be finer than a cursor.
    } while (position != 0 && (records.size() < wanted || position << -CURSOR_SHIFT != 0));
    return position >>> CURSOR_SHIFT;
  }

  /** Passes over empty slots, but for the last. */
  private long inUseFrom(long position) {
    int slot = HashSlots.inHash(position);
    return slotSizes == null || slotSizes.of(slot) > 0
        ? position
        : HashSlots.firstHash(Math.min(HashSlots.COUNT - 1, slotSizes.nextInUse(slot)));
  }

  /** Returns the lowest position that has not been passed. */
  private long scanSegment(long position, int wanted, Longs records) {
    int outerBits = slotSizes == null ? 0 : slotBits;
    long segment = directoryOf(position).segmentOf(position << outerBits);
    int depth = outerBits + Segment.depth(segment);
    long prefix = Directory.prefixOf(position, depth);
    int tagShift = Long.SIZE - Segment.TAG_BITS - depth;
    long lastCursor = position << -CURSOR_SHIFT == 0 ? -1 : cursorOf(position);
    for (int index =
            isVacant(segment) ? 0 : Segment.seek(memory, segment, Segment.tagOf(position, depth));
        index < Segment.slots(segment);
        index++) {
      long slot = Segment.get(memory, segment, index);
      if (slot != Segment.EMPTY) {
        long cursor = cursorOf(prefix | (long) Segment.tag(slot) << tagShift);
        // A step cannot end between two slots that share a cursor.
        if (records.size() >= wanted && cursor != lastCursor) {
          return cursor << CURSOR_SHIFT;
        }
        lastCursor = cursor;
        records.add(Segment.record(slot));
      }
    }
    return (position | -1L >>> depth) + 1;
  }

  /** Adds about {@code count} records that are neighbours by hash, and so unrelated otherwise. */
  public void sample(RandomGenerator random, int count, Longs records) {
    int wanted = records.size() + (int) Math.min(count, size);
    if (slotSizes != null && size > count) {
      int run = Math.max(1, count / RUNS_PER_SAMPLE);
      while (records.size() < wanted) {
        sampleRun(random, slotSizes.slotOfRank(random.nextLong(size)), run, records);
      }
      return;
    }
    scan(slotSizes == null ? random.nextLong() >>> CURSOR_SHIFT : 0, count, records);
    if (records.size() < wanted) {
      scan(0, wanted - records.size(), records);
    }
  }

  /** A run goes on into the next slots. Ending with its own, it would slight the small ones. */
  private void sampleRun(RandomGenerator random, int hashSlot, int run, Longs records) {
    long position = HashSlots.firstHash(hashSlot) | random.nextLong() >>> slotBits;
    long segment = segmentOf(position);
    int slots = Segment.slots(segment);
    int index = random.nextInt(slots);
    // A start in a gap would favour the key after it.
    for (int probe = 0;
        probe < RANDOM_PROBES && Segment.get(memory, segment, index) == Segment.EMPTY;
        probe++) {
      index = random.nextInt(slots);
    }
    int wanted = records.size() + run;
    for (; index < slots && records.size() < wanted; index++) {
      long slot = Segment.get(memory, segment, index);
      if (slot != Segment.EMPTY) {
        records.add(Segment.record(slot));
      }
    }
    if (records.size() < wanted) {
      long next = (position | unknownBits(slotBits + Segment.depth(segment))) + 1;
      scan(cursorOf(next), wanted - records.size(), records);
    }
  }

  private Directory drawDirectory(RandomGenerator random) {
    return slotSizes == null ? directory : bySlot[slotSizes.slotOfRank(random.nextLong(size))];
  }

  /** A record drawn about evenly from a table that is not empty. */
  public long randomRecord(RandomGenerator random) {
    Directory drawn = drawDirectory(random);
    for (int probe = 0; probe < RANDOM_PROBES; probe++) {
      long segment = drawn.segmentOf(random.nextLong());
      long slot = Segment.get(memory, segment, random.nextInt(Segment.slots(segment)));
      if (slot != Segment.EMPTY) {
        return Segment.record(slot);
      }
    }
    Longs neighbours = new Longs();
    sample(random, 1, neighbours);
    return neighbours.get(0);
  }

  /** Frees a piece of an abandoned table, which is empty from here on. False if none is left. */
  public boolean releaseSome() {
    size = 0;
    for (; releasedSlots < bySlot.length; releasedSlots++) {
      if (bySlot[releasedSlots] != directory && bySlot[releasedSlots].releaseSome()) {
        return true;
      }
    }
    return directory.releaseSome();
  }
}
