package dev.ebb.dispatch;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.change.KeyEvent;
import dev.ebb.insight.Removal.Reason;
import dev.ebb.store.bytes.HashSlots;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.time.BackgroundJob;
import java.util.BitSet;
import java.util.function.IntPredicate;

/**
 * Removes, in slices, the keys of the slots that another node has taken. Each is logged as a DEL. A
 * replica only remembers such slots, in case it takes over before its primary's DELs have come.
 */
public final class SlotDropper implements BackgroundJob {
  private static final int KEYS_PER_STEP = 32;

  private final ServerState server;
  private final BitSet slots = new BitSet();
  private final Longs hashes = new Longs();

  SlotDropper(ServerState server) {
    this.server = server;
  }

  void add(int slot) {
    slots.set(slot);
  }

  /** Forgets the slots that pass a test. */
  void spare(IntPredicate test) {
    for (int slot = slots.nextSetBit(0); slot >= 0; slot = slots.nextSetBit(slot + 1)) {
      slots.set(slot, !test.test(slot));
    }
  }

  boolean readsChanges() {
    return !slots.isEmpty() && !server.store.keyspace().isPrimary();
  }

  /** A primary that writes in a lost slot is importing it again, and may have the only copies. */
  void spareWritten(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    if (changes.changedDatabases() != null || changes.isTruncated()) {
      cancel();
    }
    for (Change change = changes.first(); change != null; change = changes.next()) {
      if (change.event().invalidatesReaders() && change.type() != null) {
        slots.clear(HashSlots.inHash(change.keyHash()));
      }
    }
  }

  /** A replica has what its new primary has. */
  void cancel() {
    slots.clear();
  }

  /** The keys of a slot, unless they are on their way out. */
  public int keysIn(int slot) {
    return slots.get(slot) ? 0 : database().sizeOfSlot(slot);
  }

  /** Whether old keys of one of these slots are left, which must not come back with it. */
  public boolean isDroppingAny(BitSet wanted) {
    return slots.intersects(wanted);
  }

  private Database database() {
    return server.store.keyspace().database(0);
  }

  @Override
  public boolean runSlice(long budgetNanos) {
    if (slots.isEmpty()
        || server.store.keyspace().keepsLapsed()
        || server.persistence.isBehind()
        || server.pacer.shouldWait()) {
      return false;
    }
    long stopNanos = server.time.nanos() + budgetNanos;
    do {
      int slot = slots.nextSetBit(0);
      hashes.clear();
      database().forEachInSlot(slot, KEYS_PER_STEP, key -> hashes.add(key.keyHash()));
      slots.set(slot, hashes.size() > 0);
      for (int i = 0; i < hashes.size(); i++) {
        database().removeIfLive(hashes.get(i), this::record);
      }
      server.committer.commit();
    } while (!slots.isEmpty() && server.time.nanos() - stopNanos < 0);
    return !slots.isEmpty();
  }

  private void record(Entry removed) {
    server.changes.addRemoval(removed, KeyEvent.DEL);
    server.changes.effects().addDeletion(0, removed.key());
    server.changes.effects().addDirty(1);
    server.removals.note(removed, Reason.MOVED);
  }
}
