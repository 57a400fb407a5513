package dev.ebb.client;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.store.time.BackgroundJob;
import dev.ebb.store.time.Time;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.IntPredicate;

/** Which client is computing which absent key. A lease ends with a write to its key. */
public final class Leases implements BackgroundJob {
  private static final int MAX_DROPPED_AT_ONCE = 256;

  private record Lease(KeyName key, Client holder, long deadlineNanos) {}

  private final BlockedClients blocked;
  private final BlockingKeys blockingKeys;
  private final HeapBudget budget;
  private final Time time;
  private final Map<KeyName, Lease> byKey = new HashMap<>();
  private final Map<Client, Set<KeyName>> byHolder = new HashMap<>();
  private final NavigableSet<Lease> byDeadline =
      new TreeSet<>(Comparator.comparingLong(Lease::deadlineNanos).thenComparing(Lease::key));
  private int longestName;

  public Leases(BlockedClients blocked, BlockingKeys blockingKeys, HeapBudget budget, Time time) {
    this.blocked = blocked;
    this.blockingKeys = blockingKeys;
    this.budget = budget;
    this.time = time;
  }

  /**
   * Gives a client the lease, and returns 0; or else the milliseconds until the lease lapses. Its
   * holder waits like any other, since a pool may have handed the connection to another thread.
   */
  public long take(Client client, KeyName key, long millis) {
    Lease held = byKey.get(key);
    if (held != null) {
      long nanosLeft = blocked.nanosUntil(held.deadlineNanos(), time.nanos());
      if (nanosLeft > 0) {
        return TimeUnit.NANOSECONDS.toMillis(nanosLeft - 1) + 1;
      }
      end(held);
    }
    Lease lease = new Lease(key, client, blocked.deadlineAfter(millis));
    byKey.put(key, lease);
    byHolder.computeIfAbsent(client, unused -> new LinkedHashSet<>()).add(key);
    byDeadline.add(lease);
    budget.charge(key.name());
    longestName = Math.max(longestName, key.name().length());

    return 0;
  }

  private void end(Lease lease) {
    byKey.remove(lease.key());
    byHolder.computeIfPresent(
        lease.holder(), (unused, keys) -> keys.remove(lease.key()) && keys.isEmpty() ? null : keys);
    byDeadline.remove(lease);
    budget.refund(lease.key().name());
  }

  public boolean readsChanges() {
    return !byKey.isEmpty();
  }

  /** Ends the leases of the keys that have been written. The commit wakes those who wait. */
  public void endWritten(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    IntPredicate databases = changes.changedDatabases();
    if (databases != null) {
      byDeadline.stream()
          .filter(lease -> databases.test(lease.key().database()))
          .toList()
          .forEach(this::end);
    }
    for (Change change = changes.first(); change != null; change = changes.next()) {
      // The removal of a key that had lapsed is why the lease was taken.
      if (change.event().invalidatesReaders()
          && change.type() != null
          && change.key().length() <= longestName) {
        Lease lease = byKey.get(KeyName.of(change));
        if (lease != null) {
          end(lease);
        }
      }
    }
  }

  /** Passes a client's leases on to those who wait. */
  public void release(Client client) {
    for (KeyName key : List.copyOf(byHolder.getOrDefault(client, Set.of()))) {
      end(Objects.requireNonNull(byKey.get(key)));
      blockingKeys.markReady(key);
    }
  }

  /** Forgets lapsed leases. Those who wait for one have their own timers. */
  @Override
  public boolean runSlice(long budgetNanos) {
    for (int i = 0; i < MAX_DROPPED_AT_ONCE; i++) {
      if (byDeadline.isEmpty()
          || blocked.nanosUntil(byDeadline.first().deadlineNanos(), time.nanos()) > 0) {
        return false;
      }
      end(byDeadline.first());
    }
    return true;
  }

  public int count() {
    return byKey.size();
  }
}
