package dev.ebb.store.keyspace;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Heap;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Span;
import dev.ebb.store.table.KeyTable;
import dev.ebb.store.value.Garbage;
import java.util.function.Consumer;

/**
 * One database. Every way to a key passes {@link #admit}, which applies the expiry rule.
 *
 * <p>Its records, table and wheel have pages of their own, so a flush releases pages, not keys.
 */
public final class Database {
  private static final int SCAN_BATCH = 64;

  private final Shared shared;
  private final Records records;
  private final Span keyView;
  private final Longs scanned = new Longs();
  final Heap heap;
  final KeyTable table;
  private final Timers timers;
  private int number;
  private long recordsWithChunks;
  private boolean dropped;

  Database(Shared shared, int number) {
    this.shared = shared;
    this.number = number;
    this.records = shared.records;
    this.keyView = new Span(shared.memory);
    this.table = new KeyTable(shared.pool, shared.use.tables(), records);
    this.heap = new Heap(shared.pool, shared.use.records(), this::moved);
    this.timers = new Timers(shared, table, this::expire);
  }

  private void moved(long from, long to) {
    table.replace(records.hashOf(to), from, to);
  }

  public int number() {
    return number;
  }

  void renumber(int number) {
    this.number = number;
  }

  /** The number of keys, with those that have expired and are not yet reclaimed. */
  public long size() {
    return table.size();
  }

  public Timers timers() {
    return timers;
  }

  /** Whether a flush has taken this database out of the keyspace. */
  public boolean isDropped() {
    return dropped;
  }

  /** Points an entry at a key, present or not. This is no use of the key, as eviction sees it. */
  public Entry lookUp(Bytes key, long hash, Entry entry) {
    long record = table.find(hash, key);
    return entry.point(
        this, key, hash, record != Memory.NONE && admit(record) ? record : Memory.NONE);
  }

  /** Whether commands may see a record. One that they may not see is reclaimed. */
  private boolean admit(long record) {
    if (!isExpired(record)) {
      return true;
    }
    expire(record, records.hashOf(record));
    return false;
  }

  private boolean isExpired(long record) {
    int header = records.header(record);
    return Records.hasDeadline(header)
        && shared.time.nowMillis() > records.deadline(record, header);
  }

  /** Warms the processor's cache for lookups of these hashes. */
  public void prefetch(Longs hashes) {
    table.prefetch(hashes, Long.SIZE);
  }

  /**
   * Shows a visitor the live keys among about {@code count}, and returns the next cursor. A whole
   * scan starts and ends with 0. The visitor must not change the database.
   */
  public long scan(long cursor, long count, Consumer<Entry> visitor) {
    Entry entry = new Entry(shared);
    long next = cursor;
    for (long left = count; left > 0; left = next == 0 ? 0 : left - scanned.size()) {
      scanned.clear();
      next = table.scan(next, (int) Math.min(left, SCAN_BATCH), scanned);
      records.prefetch(scanned);
      for (int i = 0; i < scanned.size(); i++) {
        if (admit(scanned.get(i))) {
          visitor.accept(pointAt(scanned.get(i), entry));
        }
      }
    }
    return next;
  }

  /**
   * Draws a key from a database that is not empty. The entry does not exist if the key drawn had
   * expired.
   */
  public Entry drawKey(Entry entry) {
    long record = randomRecord();
    return admit(record) ? pointAt(record, entry) : entry.point(this, Entry.NO_KEY, 0, Memory.NONE);
  }

  private Entry pointAt(long record, Entry entry) {
    return entry.point(this, records.key(record, keyView), records.hashOf(record), record);
  }

  /** Adds about {@code count} random records, for eviction to choose from. */
  public void sample(int count, Longs sampled) {
    table.sample(shared.random, count, sampled);
  }

  /** A record drawn about evenly from a database that is not empty. */
  public long randomRecord() {
    return table.randomRecord(shared.random);
  }

  public int usageOf(long record) {
    return records.usage(record);
  }

  public long hashOf(long record) {
    return records.hashOf(record);
  }

  public boolean hasDeadline(long record) {
    return Records.hasDeadline(records.header(record));
  }

  /** Whether an address noted earlier is still that of a record with this hash. */
  public boolean holds(long record, long hash) {
    scanned.clear();
    table.collect(hash, Long.SIZE, scanned);
    for (int i = 0; i < scanned.size(); i++) {
      if (scanned.get(i) == record) {
        return records.hashOf(record) == hash;
      }
    }
    return false;
  }

  /** Removes a record to make room. */
  public void evict(long record) {
    if (admit(record)) {
      shared.listener.evicted(number, records.key(record, keyView));
      remove(record, records.hashOf(record));
    }
  }

  private void expire(long record, long hash) {
    long lagMillis = shared.time.nowMillis() - records.deadline(record, records.header(record));
    shared.listener.expired(number, records.key(record, keyView), lagMillis);
    remove(record, hash);
  }

  void remove(long record, long hash) {
    int header = records.header(record);
    table.remove(hash, record);
    recount(header, 0);
    discardChunks(record, header);
    heap.free(record);
  }

  /** Keeps the counts right when a header changes. Header 0 counts as nothing. */
  void recount(int oldHeader, int newHeader) {
    timers.recount(Records.hasDeadline(oldHeader), Records.hasDeadline(newHeader));
    if (Records.holdsChunks(oldHeader) != Records.holdsChunks(newHeader)) {
      recordsWithChunks += Records.holdsChunks(newHeader) ? 1 : -1;
    }
  }

  private void discardChunks(long record, int header) {
    if (Records.hasLongKey(header)) {
      shared.strings.discard(records.longKey(record, header));
    }
    if (Records.kind(header).chunked) {
      shared.strings.discard(records.chunkedValue(record, header));
    }
  }

  /** Gives the database up, and returns the work of freeing it. */
  Garbage.Item drop() {
    dropped = true;
    return new Remains();
  }

  /** First finds the values that lie outside the database's own pages, then releases the pages. */
  private final class Remains implements Garbage.Item {
    private static final int PAGES_PER_STEP = 64;

    private long cursor;

    @Override
    public boolean freeSome() {
      if (recordsWithChunks > 0) {
        discardSomeChunks();
        return true;
      }
      heap.retire();
      table.retire();
      for (int released = 0; released < PAGES_PER_STEP; released++) {
        if (!heap.releaseOnePage() && !table.releaseOnePage() && !timers.releaseOnePage()) {
          return false;
        }
      }
      return true;
    }

    private void discardSomeChunks() {
      scanned.clear();
      cursor = table.scan(cursor, SCAN_BATCH, scanned);
      records.prefetch(scanned);
      for (int i = 0; i < scanned.size(); i++) {
        int header = records.header(scanned.get(i));
        recount(header, 0);
        discardChunks(scanned.get(i), header);
      }
    }
  }
}
