package dev.ebb.store.keyspace;

import dev.ebb.store.memory.MemoryExhaustedException;
import dev.ebb.store.memory.Originals;
import dev.ebb.store.type.ValueSpace;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands out every key as it was at one moment, while the keyspace goes on changing. A small key
 * goes to a sink when the walk reaches it, or just before it changes, whichever comes first. A
 * large one is frozen then, and waits in a queue to be read in slices; its chunks are copied on
 * write.
 */
public final class Snapshot implements AutoCloseable {
  private static final long LARGE_BYTES = 16 << 10;

  private final Shared shared;
  private final Consumer<SavedKey> sink;
  private final Queue<DatabaseWalk> walks = new ArrayDeque<>();
  private final Queue<SavedKey> frozen = new ArrayDeque<>();
  private final ValueSpace asItWas;
  private final SavedKey small;
  private @Nullable Originals originals;
  private boolean starved;

  Snapshot(Shared shared, List<Database> databases, Consumer<SavedKey> sink) {
    this.shared = shared;
    this.sink = sink;
    // A space of its own also keeps a save from disturbing the command that it interrupts.
    this.asItWas = shared.values.over(shared.chunks.asTheyWere());
    this.small = new SavedKey(shared, asItWas);
    for (Database database : databases) {
      int number = database.number();
      DatabaseWalk walk = new DatabaseWalk(database, shared.records, at -> save(number, at));
      database.beginWalk(walk);
      walks.add(walk);
    }
  }

  private void save(int database, long record) {
    try {
      if (small.point(database, record).valueFootprint() + small.key().length() < LARGE_BYTES) {
        sink.accept(small);
      } else {
        freeze(new SavedKey(shared, asItWas).point(database, record));
      }
    } catch (MemoryExhaustedException e) {
      starved = true;
    }
  }

  private void freeze(SavedKey key) {
    key.freeze();
    frozen.add(key);
    if (originals == null) {
      originals = new Originals(shared.pool);
      shared.chunks.keepOriginalsIn(originals);
    }
  }

  /** Saves or freezes a few more keys. Returns false if the walk had already passed them all. */
  public boolean walkSome() {
    DatabaseWalk walk = walks.peek();
    if (walk != null && !walk.walkSome()) {
      walks.remove().end();
    }
    return walk != null;
  }

  /** The large key that has waited longest. It stays until {@link #releaseFrozen}. */
  public @Nullable SavedKey nextFrozen() {
    return frozen.peek();
  }

  public void releaseFrozen() {
    frozen.remove().release();
    if (frozen.isEmpty() && originals != null) {
      starved = isStarved();
      shared.chunks.keepOriginalsIn(null);
      shared.garbage.discard(originals::releaseSome);
      originals = null;
    }
  }

  /** What waiting for the frozen keys costs, on and off the heap. */
  public long heldBytes() {
    return frozen.size() * LARGE_BYTES + (originals == null ? 0 : originals.heldBytes());
  }

  /** Whether memory ran out, so that keys are missing or must not be read. Writes went ahead. */
  public boolean isStarved() {
    return starved || (originals != null && originals.isIncomplete());
  }

  @Override
  public void close() {
    walks.forEach(DatabaseWalk::end);
    walks.clear();
    while (!frozen.isEmpty()) {
      releaseFrozen();
    }
  }
}
