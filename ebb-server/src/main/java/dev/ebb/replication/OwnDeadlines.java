package dev.ebb.replication;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.change.KeyEvent;
import dev.ebb.store.expiry.Expirer;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.time.Time;
import dev.ebb.store.type.TemporaryValue;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The keys to which clients of a writable replica have given a deadline. No primary will delete
 * them.
 */
public final class OwnDeadlines {
  private static final int KEYS_PER_TURN = 64;
  private static final Set<KeyEvent> GIVE_DEADLINES =
      EnumSet.of(
          KeyEvent.EXPIRE,
          KeyEvent.RESTORE,
          KeyEvent.RENAME_TO,
          KeyEvent.MOVE_TO,
          KeyEvent.COPY_TO);

  private final Keyspace keyspace;
  private final Time time;

  /** For each database, the keys by their deadlines. */
  private final Map<Integer, TemporaryValue> byDatabase = new HashMap<>();

  private boolean active;

  public OwnDeadlines(Keyspace keyspace, Time time) {
    this.keyspace = keyspace;
    this.time = time;
  }

  void activate(boolean active) {
    this.active = active;
    clear();
  }

  public void clear() {
    byDatabase.values().forEach(TemporaryValue::close);
    byDatabase.clear();
  }

  public boolean readsChanges() {
    return active && !(keyspace.isReplaying() && byDatabase.isEmpty());
  }

  public void track(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    for (Change change = changes.first(); change != null; change = changes.next()) {
      if (change.event().invalidatesReaders() && change.author() == Change.Author.CLIENT) {
        track(change);
      }
    }
  }

  private void track(Change change) {
    boolean isTimedHere = !keyspace.isReplaying() && change.deadline() != Entry.NO_DEADLINE;
    if (isTimedHere && GIVE_DEADLINES.contains(change.event())) {
      byDatabase
          .computeIfAbsent(change.database(), number -> keyspace.newTemporary())
          .sortedSet()
          .put(change.key(), (double) change.deadline());
    } else if (!isTimedHere) {
      TemporaryValue keys = byDatabase.get(change.database());
      if (keys != null && keys.exists()) {
        keys.sortedSet().remove(change.key());
      }
    }
  }

  /** Reclaims a few that have lapsed. Returns whether there were any. */
  boolean expireSome(Expirer expirer) {
    int left = KEYS_PER_TURN;
    for (Map.Entry<Integer, TemporaryValue> each : byDatabase.entrySet()) {
      TemporaryValue keys = each.getValue();
      while (left > 0
          && keys.exists()
          && keys.sortedSet().first()
          && keys.sortedSet().score() < (double) time.nowMillis()) {
        expirer.reclaim(each.getKey(), keys.sortedSet().element());
        keys.sortedSet().removeRange(0, 1);
        left--;
      }
    }
    return left < KEYS_PER_TURN;
  }

  public long size() {
    return byDatabase.values().stream().mapToLong(keys -> keys.sortedSet().size()).sum();
  }

  boolean isEmpty() {
    return byDatabase.isEmpty();
  }
}
