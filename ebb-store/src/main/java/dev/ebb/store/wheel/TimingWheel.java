package dev.ebb.store.wheel;

import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.SharedHeap;
import java.util.BitSet;
import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;

/**
 * A hierarchical timing wheel (Varghese and Lauck, 1987) of 40-bit entries.
 *
 * <pre>
 * level   slot      2048 slots reach
 *     0   1 ms      2 s
 *     1   128 ms    4 min
 *     2   16 s      9 h
 *     3   35 min    50 days       and so on, to the end of a long
 * </pre>
 *
 * An entry does not hold its deadline. The wheel only promises to hand it back no later than that;
 * the caller looks the deadline up, and files the entry again if it is still ahead.
 *
 * <p>A slot of level 0 is handed back when its millisecond has passed. A coarser slot is handed
 * back as soon as the level below can hold all of it, fifteen slot widths before it starts, which
 * leaves time to work through millions of entries in slices. Handing back is a constant-time move
 * to the level's queue.
 *
 * <p>When the clock steps back, so does the wheel. Entries then come back early, which is allowed.
 */
public final class TimingWheel {
  public static final int ENTRY_BITS = CellLists.ENTRY_BITS;

  /** A time that never comes. */
  public static final long NEVER = Long.MAX_VALUE;

  private static final int LEVELS = 9;
  private static final int SLOTS = 2048;
  private static final int FAN_OUT_BITS = 7;

  // Lists: the slots of each level, then each level's queue, then the parked entries.
  private static final int QUEUES = LEVELS * SLOTS;
  private static final int PARKED = QUEUES + LEVELS;

  private final CellLists lists;

  /** Slots that may hold entries. A bit can outlast its entries. */
  private final BitSet occupied = new BitSet();

  /** For each level, the first slot not yet handed back, counted from the epoch. */
  private final long[] firstSlot = new long[LEVELS];

  /** For each level's queue, a time before which none of its entries is due. */
  private final long[] queuedFromMillis = new long[LEVELS];

  private long nowMillis;
  private long nextHandBackMillis = NEVER;
  private int queuesInUse;
  private int sweptList;
  private int leftToSweep;

  public TimingWheel(SharedHeap heap, long nowMillis) {
    lists = new CellLists(heap);
    moveTo(nowMillis);
  }

  public long size() {
    return lists.entries();
  }

  /** The entries whose time may have come: those waiting to be taken, and those parked. */
  public long backlog() {
    long backlog = lists.size(PARKED);
    for (int left = queuesInUse; left != 0; left &= left - 1) {
      int level = Integer.numberOfTrailingZeros(left);
      backlog += mayBeDue(level) ? lists.size(QUEUES + level) : 0;
    }
    return backlog;
  }

  private boolean mayBeDue(int queueLevel) {
    return queueLevel == 0 || queuedFromMillis[queueLevel] < nowMillis;
  }

  public void add(long entry, long deadlineMillis) {
    if (deadlineMillis < nowMillis) {
      lists.append(QUEUES, entry);
      queuesInUse |= 1;
      return;
    }
    int level = 0;
    long slot = deadlineMillis;
    while (slot >= firstSlot[level] + SLOTS) {
      level++;
      slot >>= FAN_OUT_BITS;
    }
    int list = listOf(level, slot);
    lists.append(list, entry);
    if (!occupied.get(list)) {
      occupied.set(list);
      nextHandBackMillis = Math.min(nextHandBackMillis, handBackMillis(level, slot));
    }
  }

  /** Sets aside an entry that is due, for when the caller is ready to act on it. */
  public void park(long entry) {
    lists.append(PARKED, entry);
  }

  /** Moves the wheel to a time, forward or back. */
  public void advanceTo(long millis) {
    if (millis != nowMillis) {
      turn(millis);
    }
  }

  private void turn(long millis) {
    boolean steppedBack = millis < nowMillis;
    boolean handsBack = millis >= nextHandBackMillis;
    if (handsBack) {
      long newFirst = millis;
      for (int level = 0; level < LEVELS; level++, newFirst = firstSlotAbove(newFirst)) {
        handBack(level, newFirst);
      }
    }
    moveTo(millis);
    if (handsBack || steppedBack) {
      nextHandBackMillis = NEVER;
      for (int level = 0; level < LEVELS; level++) {
        long slot = firstOccupiedSlot(level);
        if (slot != NEVER) {
          nextHandBackMillis = Math.min(nextHandBackMillis, handBackMillis(level, slot));
        }
      }
    }
  }

  private void handBack(int level, long endSlot) {
    for (long slot = firstOccupiedSlot(level); slot < endSlot; slot = firstOccupiedSlot(level)) {
      long start = startMillis(level, slot);
      boolean wasEmpty = lists.size(QUEUES + level) == 0;
      queuedFromMillis[level] = wasEmpty ? start : Math.min(start, queuedFromMillis[level]);
      lists.splice(listOf(level, slot), QUEUES + level);
      queuesInUse |= 1 << level;
    }
  }

  private void moveTo(long millis) {
    nowMillis = millis;
    firstSlot[0] = millis;
    for (int level = 1; level < LEVELS; level++) {
      firstSlot[level] = firstSlotAbove(firstSlot[level - 1]);
    }
  }

  /** The first slot of the next level that does not fit whole in a level starting here. */
  private static long firstSlotAbove(long firstSlot) {
    return (firstSlot + SLOTS) >> FAN_OUT_BITS;
  }

  /** The time at which {@link #firstSlot} passes a slot. */
  private static long handBackMillis(int level, long slot) {
    if (startMillis(level, slot + 1) == NEVER) {
      return NEVER;
    }
    long first = slot + 1;
    for (int below = level; below > 0; below--) {
      first = (first << FAN_OUT_BITS) - SLOTS;
    }
    return first;
  }

  private static long startMillis(int level, long slot) {
    int shift = level * FAN_OUT_BITS;
    return slot > NEVER >> shift ? NEVER : slot << shift;
  }

  private static int listOf(int level, long slot) {
    return level * SLOTS + (int) (slot & (SLOTS - 1));
  }

  private long firstOccupiedSlot(int level) {
    int levelEnd = (level + 1) * SLOTS;
    int origin = listOf(level, firstSlot[level]);
    while (true) {
      int list = occupied.nextSetBit(origin);
      if (list < 0 || list >= levelEnd) {
        list = occupied.nextSetBit(level * SLOTS);
      }
      if (list < 0 || list >= levelEnd) {
        return NEVER;
      }
      if (lists.size(list) > 0) {
        return firstSlot[level] + ((list - origin) & (SLOTS - 1));
      }
      occupied.clear(list);
    }
  }

  /** When {@link #takeHandedBack} will next have something, or {@link #NEVER}. */
  public long nextEventMillis() {
    return queuesInUse == 0 ? nextHandBackMillis : nowMillis;
  }

  /**
   * Takes up to {@code limit} entries that were handed back, the most urgent first. With {@code
   * onlyIfMaybeDue}, those that were handed back ahead of their time are left.
   */
  public void takeHandedBack(boolean onlyIfMaybeDue, int limit, Longs taken) {
    for (int left = queuesInUse; left != 0 && taken.size() == 0; left &= left - 1) {
      int level = Integer.numberOfTrailingZeros(left);
      if (!onlyIfMaybeDue || mayBeDue(level)) {
        lists.take(QUEUES + level, limit, taken);
      }
      if (lists.size(QUEUES + level) == 0) {
        queuesInUse &= ~(1 << level);
      }
    }
  }

  public void takeParked(int limit, Longs taken) {
    lists.take(PARKED, limit, taken);
  }

  /**
   * Takes up to {@code limit} entries from the soonest list, leaving parked ones aside. Returns the
   * time before which that list's entries were due when filed, or {@link #NEVER}.
   */
  public long takeSoonest(int limit, Longs taken) {
    for (int level = 0; level < LEVELS; level++) {
      if (lists.size(QUEUES + level) > 0) {
        lists.take(QUEUES + level, limit, taken);
        return startMillis(level, firstSlot[level]);
      }
      long slot = firstOccupiedSlot(level);
      if (slot != NEVER) {
        lists.take(listOf(level, slot), limit, taken);
        return startMillis(level, slot + 1);
      }
    }
    return NEVER;
  }

  /**
   * Takes the next entries of an endless round through all lists, so that the caller can drop the
   * dead ones and file the others again. The wheel must not be empty.
   */
  public void takeForSweep(int limit, Longs taken) {
    while (Math.min(leftToSweep, lists.size(sweptList)) == 0) {
      int next = sweptList == PARKED ? 0 : sweptList + 1;
      int slotList = occupied.nextSetBit(next);
      sweptList = slotList >= 0 ? slotList : Math.max(next, QUEUES);
      leftToSweep = lists.size(sweptList);
    }
    int count = Math.min(limit, leftToSweep);
    lists.take(sweptList, count, taken);
    leftToSweep -= count;
  }

  /** An entry drawn evenly from a wheel that is not empty. It stays filed. */
  public long randomEntry(RandomGenerator random) {
    return lists.randomEntry(random);
  }

  /** Shows every entry, in no order. */
  public void forEach(LongConsumer visitor) {
    lists.forEach(visitor);
  }

  /** Frees a piece of an abandoned wheel. Returns false if none is left. */
  public boolean releaseSome() {
    return lists.releaseSome();
  }
}
