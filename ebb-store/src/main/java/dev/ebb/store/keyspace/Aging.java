package dev.ebb.store.keyspace;

import dev.ebb.store.memory.Longs;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** Visits every key every other day, once some can be old enough for its idle time to wrap. */
final class Aging {
  private static final int KEYS_PER_STEP = 64;

  private final Records records;
  private final Usage usage;
  private final List<Database> databases;
  private final Queue<Database> unvisited = new ArrayDeque<>();
  private final Longs scanned = new Longs();
  private long cursor;
  private long startMillis;

  Aging(Shared shared, List<Database> databases) {
    this.records = shared.records;
    this.usage = shared.usage;
    this.databases = databases;
  }

  /** Returns whether there was work. */
  boolean step() {
    if (unvisited.isEmpty()) {
      if (!usage.isAgingDue()) {
        return false;
      }
      startMillis = usage.clock();
      unvisited.addAll(databases);
    }
    Database database = unvisited.peek();
    cursor = database == null || database.isDropped() ? 0 : ageSome(database);
    if (cursor == 0) {
      unvisited.poll();
    }
    if (unvisited.isEmpty()) {
      usage.agedAll(startMillis);
    }
    return true;
  }

  private long ageSome(Database database) {
    scanned.clear();
    long next = database.table.scan(cursor, KEYS_PER_STEP, scanned);
    records.prefetch(scanned);
    for (int i = 0; i < scanned.size(); i++) {
      records.setUsage(scanned.get(i), usage.saturated(records.usage(scanned.get(i))));
    }
    return next;
  }
}
