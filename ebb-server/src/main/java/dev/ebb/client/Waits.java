package dev.ebb.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.time.Time;
import dev.ebb.store.type.ValueType;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The blocked clients: a queue for each key that they wait for, and their timeouts. */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box on every change.
public final class Waits {
  /** Runs a blocked request again. */
  @FunctionalInterface
  public interface Rerun {
    /** Returns false if it has blocked again. */
    boolean answers(Wait wait);
  }

  /** A longer timeout, of over a century, would overflow the stopwatch. */
  private static final long MAX_TIMEOUT_NANOS = Long.MAX_VALUE / 2;

  private static final class Line {
    final KeyName key;
    final Set<Wait> waits = new LinkedHashSet<>();
    int wakingOnLoss;
    boolean ready;

    Line(KeyName key) {
      this.key = key;
    }
  }

  private final Clients clients;
  private final Output output;
  private final HeapBudget budget;
  private final Time time;
  private final long originNanos;
  private final Map<KeyName, Line> lines = new HashMap<>();
  private final Queue<Line> ready = new ArrayDeque<>();
  private final NavigableSet<Wait> byDeadline =
      new TreeSet<>(
          Comparator.<Wait>comparingLong(wait -> wait.deadlineNanos)
              .thenComparingLong(wait -> wait.client.id()));
  private final NavigableSet<Wait> byRetry =
      new TreeSet<>(
          Comparator.<Wait>comparingLong(wait -> wait.retryNanos)
              .thenComparingLong(wait -> wait.client.id()));
  private final int[] countByType = new int[ValueType.values().length];
  private int count;
  private int wakingOnLoss;
  private int longestName;

  public Waits(Clients clients, Output output, HeapBudget budget, Time time) {
    this.clients = clients;
    this.output = output;
    this.budget = budget;
    this.time = time;
    this.originNanos = time.nanos();
  }

  /** Blocks a client, at the end of each key's queue. A timeout of 0 is none. */
  public void begin(Wait wait, long timeoutMillis) {
    wait.client.wait = wait;
    for (KeyName key : wait.keys) {
      Line line = lines.computeIfAbsent(key, Line::new);
      line.waits.add(wait);
      line.wakingOnLoss += wait.awaited.wakesOnLoss() ? 1 : 0;
      budget.charge(key.name());
      longestName = Math.max(longestName, key.name().length());
    }
    tally(wait, 1);
    long timeoutNanos = MILLISECONDS.toNanos(timeoutMillis);
    if (timeoutNanos > 0 && timeoutNanos < MAX_TIMEOUT_NANOS) {
      wait.deadlineNanos = time.nanos() - originNanos + timeoutNanos;
      byDeadline.add(wait);
    }
  }

  /**
   * Has a client's request, if it is blocked, run again after this long, and on {@link #hasten}.
   */
  public void retryAfter(Client client, long millis) {
    Wait wait = client.wait;
    if (wait != null) {
      long nanos = MILLISECONDS.toNanos(millis);
      byRetry.remove(wait);
      wait.retryNanos =
          nanos < MAX_TIMEOUT_NANOS ? time.nanos() - originNanos + nanos : Wait.NO_DEADLINE;
      byRetry.add(wait);
    }
  }

  /** For a change that matters only to the requests which wait for a time to come. */
  public void hasten(Entry entry) {
    if (!byRetry.isEmpty()) {
      changed(entry);
    }
  }

  /** Unblocks a client, if it is blocked, without a reply. Its later requests then run. */
  public void end(Client client) {
    Wait wait = client.wait;
    if (wait == null) {
      return;
    }
    client.wait = null;
    for (KeyName key : wait.keys) {
      Line line = Objects.requireNonNull(lines.get(key));
      line.waits.remove(wait);
      line.wakingOnLoss -= wait.awaited.wakesOnLoss() ? 1 : 0;
      if (line.waits.isEmpty()) {
        lines.remove(key);
      }
      budget.refund(key.name());
    }
    tally(wait, -1);
    byDeadline.remove(wait);
    byRetry.remove(wait);
    wait.release();
    clients.schedule(client);
  }

  private void tally(Wait wait, int sign) {
    count += sign;
    countByType[wait.awaited.type().ordinal()] += sign;
    wakingOnLoss += wait.awaited.wakesOnLoss() ? sign : 0;
    budget.chargeBytes(sign * wait.stateBytes());
  }

  /** Unblocks a client with this reply. Returns false if it waits for no key. */
  public boolean interrupt(Client client, Consumer<ReplyWriter> reply) {
    Wait wait = client.wait;
    if (wait == null) {
      return false;
    }
    if (!wait.isMuted()) {
      output.push(client, reply);
    }
    end(client);
    return true;
  }

  /** Answers the clients whose time is up, and readies the keys of those that are to retry. */
  public void timeOut(long nowNanos) {
    while (nextDeadlineNanos() <= nowNanos - originNanos) {
      interrupt(byDeadline.first().client, ReplyWriter::nilArray);
    }
    while (nextRetryNanos() <= nowNanos - originNanos) {
      Wait wait = byRetry.first();
      retryAfter(wait.client, Long.MAX_VALUE);
      wait.keys.forEach(key -> mark(lines.get(key)));
    }
  }

  /** The time until the next timeout or retry, or {@link Long#MAX_VALUE}. */
  public long nanosUntilTimeout(long nowNanos) {
    long next = Math.min(nextDeadlineNanos(), nextRetryNanos());
    return next == Wait.NO_DEADLINE ? Long.MAX_VALUE : next - (nowNanos - originNanos);
  }

  private long nextDeadlineNanos() {
    return byDeadline.isEmpty() ? Wait.NO_DEADLINE : byDeadline.first().deadlineNanos;
  }

  private long nextRetryNanos() {
    return byRetry.isEmpty() ? Wait.NO_DEADLINE : byRetry.first().retryNanos;
  }

  public void changed(Entry entry) {
    if (count > 0
        && (wakingOnLoss > 0 || (entry.exists() && countByType[entry.type().ordinal()] > 0))) {
      markReady(entry.database().number(), entry.key());
    }
  }

  /** For a key that expires or is evicted. */
  public void removed(int database, Bytes key) {
    if (wakingOnLoss > 0) {
      markReady(database, key);
    }
  }

  public void changedWhole(IntPredicate databases) {
    lines.values().stream().filter(line -> databases.test(line.key.database())).forEach(this::mark);
  }

  private void markReady(int database, Bytes key) {
    if (key.length() <= longestName) {
      mark(lines.get(new KeyName(database, key.toLatin1())));
    }
  }

  private void mark(@Nullable Line line) {
    if (line != null && !line.ready) {
      line.ready = true;
      ready.add(line);
    }
  }

  public boolean hasReadyKeys() {
    return !ready.isEmpty();
  }

  /** Serves the keys that have changed, and then those that this changes in turn. */
  public void serveReadyKeys(Keyspace keyspace, Rerun rerun) {
    Entry entry = keyspace.newEntry();
    for (Line line = ready.poll(); line != null; line = ready.poll()) {
      try {
        serve(line, keyspace, entry, rerun);
      } finally {
        // Only now, so that what its own waiters take from a key does not ready it again.
        line.ready = false;
      }
    }
  }

  private void serve(Line line, Keyspace keyspace, Entry entry, Rerun rerun) {
    Bytes name = Bytes.ofLatin1(line.key.name());
    long hash = keyspace.hash(name);
    Iterator<Wait> waits = line.waits.iterator();
    while (waits.hasNext()) {
      boolean exists = keyspace.database(line.key.database()).lookUp(name, hash, entry).exists();
      if (!exists && line.wakingOnLoss == 0) {
        return;
      }
      Wait wait = waits.next();
      boolean wakes = wait.awaited.wakesOnLoss() || (exists && entry.type() == wait.awaited.type());
      if (wakes && !wait.isAbandoned() && rerun.answers(wait)) {
        waits.remove();
        end(wait.client);
      }
    }
  }

  public int clientCount() {
    return count;
  }

  public int timedClientCount() {
    return byDeadline.size();
  }

  public int keyCount() {
    return lines.size();
  }

  /** The number of keys whose loss would wake a client. */
  public long keyCountWakingOnLoss() {
    return lines.values().stream().filter(line -> line.wakingOnLoss > 0).count();
  }
}
