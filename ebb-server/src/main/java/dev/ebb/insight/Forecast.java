package dev.ebb.insight;

import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * How many keys of all databases come due in each of a row of intervals. It walks the tables, since
 * the wheel knows only when a key was due at its filing. A key that is there for the whole walk is
 * counted once, with the deadline that it has when the walk passes.
 */
public final class Forecast {
  private final long fromMillis;
  private final long intervalMillis;
  private final long[] due;
  private final Deque<Database> left;
  private final LongConsumer counter = this::count;
  private long cursor;
  private long overdue;
  private long later;
  private long persistent;

  Forecast(List<Database> databases, long fromMillis, long intervalMillis, int intervals) {
    this.left = new ArrayDeque<>(databases);
    this.fromMillis = fromMillis;
    this.intervalMillis = intervalMillis;
    this.due = new long[intervals];
  }

  /** Counts a few dozen keys. It must not be complete. */
  void step() {
    Database database = left.element();
    cursor = database.isDropped() ? 0 : database.scanDeadlines(cursor, counter);
    if (cursor == 0) {
      left.remove();
    }
  }

  private void count(long deadline) {
    if (deadline == Entry.NO_DEADLINE) {
      persistent++;
    } else if (deadline < fromMillis) {
      overdue++;
    } else if ((deadline - fromMillis) / intervalMillis < due.length) {
      due[(int) ((deadline - fromMillis) / intervalMillis)]++;
    } else {
      later++;
    }
  }

  /** Until it is, the counts are partial. */
  public boolean isComplete() {
    return left.isEmpty();
  }

  /** The start of the first interval, in epoch milliseconds. */
  public long fromMillis() {
    return fromMillis;
  }

  public long intervalMillis() {
    return intervalMillis;
  }

  /** For each interval, the keys with a deadline from its start to just before its end. */
  public long[] due() {
    return due.clone();
  }

  /** The keys that had lapsed at the start, and were not reclaimed yet. */
  public long overdue() {
    return overdue;
  }

  /** The keys that come due after the last interval. */
  public long later() {
    return later;
  }

  /** The keys without a deadline. */
  public long persistent() {
    return persistent;
  }
}
