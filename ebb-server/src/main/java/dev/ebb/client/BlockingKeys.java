package dev.ebb.client;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.type.ValueType;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** For each key that blocked clients wait for, their queue; and the keys that are ready. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box on every change.
public final class BlockingKeys {
  /** Runs a blocked request again. */
  @FunctionalInterface
  public interface Rerun {
    /** Returns false if it has blocked again. */
    boolean runAgain(KeyWaiter waiter);
  }

  private static final class KeyQueue {
    final KeyName key;
    final Set<KeyWaiter> waiters = new LinkedHashSet<>();
    int wakingOnLoss;
    boolean ready;

    KeyQueue(KeyName key) {
      this.key = key;
    }
  }

  private final BlockedClients blocked;
  private final HeapBudget budget;
  private final Map<KeyName, KeyQueue> queues = new HashMap<>();
  private final Queue<KeyQueue> ready = new ArrayDeque<>();
  private final NavigableSet<KeyWaiter> byRetry =
      new TreeSet<>(
          Comparator.<KeyWaiter>comparingLong(waiter -> waiter.retryNanos)
              .thenComparingLong(waiter -> waiter.client.id()));
  private final int[] countByType = new int[ValueType.values().length];
  private int count;
  private int wakingOnLoss;
  private int longestName;

  public BlockingKeys(BlockedClients blocked, HeapBudget budget) {
    this.blocked = blocked;
    this.budget = budget;
  }

  /** Blocks a client, at the end of each key's queue. A timeout of 0 is none. */
  public void begin(KeyWaiter waiter, long timeoutMillis) {
    Block block = blocked.block(waiter.client, Block.Reason.KEYS, timeoutMillis);
    block.waiter = waiter;
    block.answer = ReplyWriter::nilArray;
    block.onEnd = () -> remove(waiter);
    for (KeyName key : waiter.keys) {
      KeyQueue queue = queues.computeIfAbsent(key, KeyQueue::new);
      queue.waiters.add(waiter);
      queue.wakingOnLoss += waiter.awaited.wakesOnLoss() ? 1 : 0;
      budget.charge(key.name());
      longestName = Math.max(longestName, key.name().length());
    }
    tally(waiter, 1);
  }

  /**
   * Has a client's request, if it is blocked, run again after this long, and on {@link #hasten}.
   */
  public void retryAfter(Client client, long millis) {
    KeyWaiter waiter = client.block == null ? null : client.block.waiter;
    if (waiter != null) {
      byRetry.remove(waiter);
      waiter.retryNanos = blocked.deadlineAfter(millis);
      byRetry.add(waiter);
    }
  }

  /** Notes that a blocked client competes with others of a cohort for the same things. */
  public void joinCohort(Client client, String cohort) {
    if (client.block != null && client.block.waiter != null) {
      client.block.waiter.cohort = cohort;
    }
  }

  /** For a change that matters only to the requests which wait for a time to come. */
  public void hasten(Entry entry) {
    if (!byRetry.isEmpty()) {
      markReady(entry);
    }
  }

  private void remove(KeyWaiter waiter) {
    for (KeyName key : waiter.keys) {
      KeyQueue queue = Objects.requireNonNull(queues.get(key));
      queue.waiters.remove(waiter);
      queue.wakingOnLoss -= waiter.awaited.wakesOnLoss() ? 1 : 0;
      if (queue.waiters.isEmpty()) {
        queues.remove(key);
      }
      budget.refund(key.name());
    }
    tally(waiter, -1);
    byRetry.remove(waiter);
    waiter.release();
  }

  private void tally(KeyWaiter waiter, int sign) {
    count += sign;
    countByType[waiter.awaited.type().ordinal()] += sign;
    wakingOnLoss += waiter.awaited.wakesOnLoss() ? sign : 0;
    budget.chargeBytes(sign * waiter.stateBytes());
  }

  /** Marks the keys of the requests that are due to run again as ready. */
  public void markRetries(long nowNanos) {
    while (nanosUntilRetry(nowNanos) <= 0) {
      KeyWaiter waiter = byRetry.first();
      retryAfter(waiter.client, Long.MAX_VALUE);
      waiter.keys.forEach(key -> mark(queues.get(key)));
    }
  }

  /** The time until the next retry, or {@link Long#MAX_VALUE}. */
  public long nanosUntilRetry(long nowNanos) {
    return byRetry.isEmpty()
        ? Long.MAX_VALUE
        : blocked.nanosUntil(byRetry.first().retryNanos, nowNanos);
  }

  public boolean readsChanges() {
    return count > 0;
  }

  /**
   * Marks the changed keys that a client waits for. {@link #serveReadyKeys} runs their requests.
   */
  public void markReady(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    for (Change change = changes.first(); change != null; change = changes.next()) {
      ValueType type = change.type();
      if (change.event().invalidatesReaders()
          && (wakingOnLoss > 0 || (type != null && countByType[type.ordinal()] > 0))) {
        markReady(change.database(), change.key());
      }
    }
    IntPredicate databases = changes.changedDatabases();
    if (databases != null) {
      queues.values().stream()
          .filter(queue -> databases.test(queue.key.database()))
          .forEach(this::mark);
    }
  }

  /** For a change that concerns only blocked clients. */
  public void markReady(Entry entry) {
    markReady(entry.database().number(), entry.key());
  }

  void markReady(KeyName key) {
    mark(queues.get(key));
  }

  private void markReady(int database, Bytes key) {
    if (key.length() <= longestName) {
      mark(queues.get(new KeyName(database, key.toLatin1())));
    }
  }

  private void mark(@Nullable KeyQueue queue) {
    if (queue != null && !queue.ready) {
      queue.ready = true;
      ready.add(queue);
    }
  }

  public boolean hasReadyKeys() {
    return !ready.isEmpty();
  }

  /** Serves the keys that have changed, and then those that this changes in turn. */
  public void serveReadyKeys(Keyspace keyspace, Rerun rerun) {
    Entry entry = keyspace.newEntry();
    for (KeyQueue queue = ready.poll(); queue != null; queue = ready.poll()) {
      try {
        serve(queue, keyspace, entry, rerun);
      } finally {
        // Only now, so that what its own waiters take from a key does not ready it again.
        queue.ready = false;
      }
    }
  }

  private void serve(KeyQueue queue, Keyspace keyspace, Entry entry, Rerun rerun) {
    Bytes name = Bytes.ofLatin1(queue.key.name());
    long hash = keyspace.hash(name);
    Iterator<KeyWaiter> waiters = queue.waiters.iterator();
    Set<String> emptyHanded = new HashSet<>();
    while (waiters.hasNext()) {
      KeyWaiter waiter = waiters.next();
      if (waiter.cohort != null && emptyHanded.contains(waiter.cohort)) {
        continue;
      }
      boolean exists = keyspace.database(queue.key.database()).peek(name, hash, entry).exists();
      if (!exists && queue.wakingOnLoss == 0) {
        return;
      }
      boolean wakes =
          waiter.awaited.wakesOnLoss() || (exists && entry.type() == waiter.awaited.type());
      if (!wakes || waiter.isAbandoned()) {
        continue;
      }
      if (rerun.runAgain(waiter)) {
        waiters.remove();
        blocked.unblock(waiter.client);
      } else if (waiter.cohort != null) {
        emptyHanded.add(waiter.cohort);
      }
    }
  }

  /** A copy of the list. */
  public List<KeyWaiter> waiters() {
    return queues.values().stream().flatMap(queue -> queue.waiters.stream()).distinct().toList();
  }

  public int keyCount() {
    return queues.size();
  }

  /** The number of keys whose loss would wake a client. */
  public long keyCountWakingOnLoss() {
    return queues.values().stream().filter(queue -> queue.wakingOnLoss > 0).count();
  }
}
