package dev.ebb.client;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;

/** The keys that clients WATCH, and whether any of a client's has changed since. */
public final class Watches {
  private static final class Watcher {
    final Set<KeyName> keys = new HashSet<>();

    /** Those that were absent when watched. One that had lapsed may be reclaimed only later. */
    final Set<KeyName> absent = new HashSet<>();

    long earliestDeadline = Long.MAX_VALUE;
    boolean disturbed;

    void noteDeadline(long deadline) {
      if (deadline != Entry.NO_DEADLINE) {
        earliestDeadline = Math.min(earliestDeadline, deadline);
      }
    }
  }

  private final Keyspace keyspace;
  private final HeapBudget budget;
  private final Map<Client, Watcher> byClient = new HashMap<>();
  private final Map<KeyName, Set<Watcher>> byKey = new HashMap<>();
  private int longestName;

  public Watches(Keyspace keyspace, HeapBudget budget) {
    this.keyspace = keyspace;
    this.budget = budget;
  }

  /** Watches a key, given as it is now. */
  public void watch(Client client, KeyName key, Entry entry) {

    Watcher watcher = byClient.computeIfAbsent(client, unused -> new Watcher());
    if (watcher.keys.add(key)) {
      byKey.computeIfAbsent(key, unused -> new HashSet<>()).add(watcher);
      if (!entry.exists()) {
        watcher.absent.add(key);
      }
      budget.charge(key.name());
      longestName = Math.max(longestName, key.name().length());
    }
    watcher.noteDeadline(entry.deadline());
    if (entry.exists() && entry.isTimed()) {
      watcher.noteDeadline(entry.value().earliestDeadline());
    }
  }

  public void unwatchAll(Client client) {
    Watcher watcher = byClient.remove(client);
    if (watcher != null) {
      for (KeyName key : watcher.keys) {
        byKey.computeIfPresent(
            key, (unused, all) -> all.remove(watcher) && all.isEmpty() ? null : all);
        budget.refund(key.name());
      }
    }
  }

  /** Drops what a client has queued since MULTI, and its watches. */
  public void endTransaction(Client client) {
    client.inbox().releaseTransaction();
    unwatchAll(client);
  }

  public int clientCount() {
    return byClient.size();
  }

  public int keyCount() {
    return byKey.size();
  }

  public int keyCount(Client client) {
    Watcher watcher = byClient.get(client);
    return watcher == null ? 0 : watcher.keys.size();
  }

  /** Reclaims what has lapsed in a client's keys, so that the next commit counts it as a change. */
  public void expireIfNeeded(Client client, long nowMillis) {
    Watcher watcher = byClient.get(client);
    if (watcher != null && nowMillis > watcher.earliestDeadline) {
      // A sliding deadline may have moved since. On a replica a lapsed key is only hidden.
      Entry entry = keyspace.newEntry();
      for (KeyName key : watcher.keys) {
        boolean isGone = !key.lookUp(keyspace, entry).exists() && !watcher.absent.contains(key);
        watcher.disturbed |= isGone;
      }
    }
  }

  /** Whether a key that the client watches has changed. */
  public boolean isDisturbed(Client client) {
    Watcher watcher = byClient.get(client);
    return watcher != null && watcher.disturbed;
  }

  public boolean readsChanges() {
    return !byKey.isEmpty();
  }

  public void invalidate(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    for (Change change = changes.first(); change != null; change = changes.next()) {
      if (change.event().invalidatesReaders() && change.key().length() <= longestName) {
        disturb(KeyName.of(change), change.isRemoval());
      }
    }
    IntPredicate databases = changes.changedDatabases();
    if (databases != null) {
      Entry entry = keyspace.newEntry();
      byKey.keySet().stream()
          .filter(key -> databases.test(key.database()))
          .forEach(key -> disturb(key, !key.peek(keyspace, entry).exists()));
    }
  }

  /** The removal of a key is no change for a client that saw it as absent. */
  private void disturb(KeyName key, boolean isRemoval) {
    for (Watcher watcher : byKey.getOrDefault(key, Set.of())) {
      watcher.disturbed |= !isRemoval || !watcher.absent.contains(key);
    }
  }
}
