package dev.ebb.client;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.type.ValueType;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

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

  private final HeapBudget budget;
  private final Map<Client, Watcher> byClient = new HashMap<>();
  private final Map<KeyName, Set<Watcher>> byKey = new HashMap<>();
  private int longestName;

  public Watches(HeapBudget budget) {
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
    if (entry.exists() && entry.type() == ValueType.HASH) {
      watcher.noteDeadline(entry.hash().earliestDeadline());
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

  /** Whether a key that the client watches has changed, or expired without being reclaimed yet. */
  public boolean isDisturbed(Client client, long nowMillis, Keyspace keyspace) {
    Watcher watcher = byClient.get(client);
    if (watcher != null && nowMillis > watcher.earliestDeadline) {
      // A sliding deadline may have moved since. The lookup also reclaims lapsed fields.
      Entry entry = keyspace.newEntry();
      for (KeyName key : watcher.keys) {
        boolean isGone = !key.lookUp(keyspace, entry).exists() && !watcher.absent.contains(key);
        watcher.disturbed |= isGone;
      }
    }
    return hasSeenChange(client);
  }

  /** Like {@link #isDisturbed}, without a look at the keys. */
  public boolean hasSeenChange(Client client) {
    Watcher watcher = byClient.get(client);
    return watcher != null && watcher.disturbed;
  }

  public void changed(int database, Bytes key) {
    if (!byKey.isEmpty() && key.length() <= longestName) {
      disturb(byKey.getOrDefault(new KeyName(database, key.toLatin1()), Set.of()));
    }
  }

  /** For a key that expires or is evicted. */
  public void removed(int database, Bytes key) {
    if (!byKey.isEmpty() && key.length() <= longestName) {
      KeyName name = new KeyName(database, key.toLatin1());
      for (Watcher watcher : byKey.getOrDefault(name, Set.of())) {
        watcher.disturbed |= !watcher.absent.contains(name);
      }
    }
  }

  /** For a change to whole databases. */
  public void changed(Predicate<KeyName> isAffected) {
    byKey.forEach(
        (key, watchers) -> {
          if (isAffected.test(key)) {
            disturb(watchers);
          }
        });
  }

  private static void disturb(Set<Watcher> watchers) {
    watchers.forEach(watcher -> watcher.disturbed = true);
  }
}
