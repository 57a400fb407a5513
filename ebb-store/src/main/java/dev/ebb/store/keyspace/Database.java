package dev.ebb.store.keyspace;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.HashSlots;
import dev.ebb.store.keyspace.Deadlines.KeyDeadlines;
import dev.ebb.store.memory.Allocator;
import dev.ebb.store.memory.Heap;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Span;
import dev.ebb.store.table.KeyTable;
import dev.ebb.store.type.Kind;
import dev.ebb.store.type.ValueType;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One database. A command's lookup of a key passes {@link #expireIfNeeded}, which applies the
 * expiry rule.
 *
 * <p>The first database to get a key has pages of its own for its records, which a flush releases
 * without visiting the keys. The others share theirs, at four bytes for each key: a partly filled
 * page for each size class would cost each of them megabytes.
 */
public final class Database {
  private static final int SCAN_BATCH = 64;

  /** A longer scan only hides lapsed keys, since each removal takes memory until the commit. */
  private static final int MAX_RECLAIMING_SCAN = 1024;

  private final Shared shared;
  private final Records records;
  private final Span keyView;
  private final Span leavingKeyView;
  private final Entry leaving;
  private final Longs scanned = new Longs();

  final KeyTable table;
  final CompressedCount compressed;
  private final Timers timers;
  private final ElementDeadlines elementDeadlines;
  private final Entry scratch;
  private final long salt;

  /** Only while there are groups. */
  @Nullable GroupCensus census;

  private @Nullable Allocator heap;
  private @Nullable Timers elementTimers;
  private @Nullable DatabaseWalk walk;
  private int number;
  private long recordsWithChunks;
  private boolean dropped;

  Database(Shared shared, int number) {
    this.shared = shared;
    this.number = number;
    this.salt = ++shared.databasesMade * 0x9E3779B97F4A7C15L;
    this.records = shared.records;
    this.keyView = new Span(shared.memory);
    this.leavingKeyView = new Span(shared.memory);
    this.leaving = new Entry(shared);
    this.table = new KeyTable(shared.tables);
    this.compressed = new CompressedCount(shared.dictionaries);
    this.timers = new Timers(shared, table, new KeyDeadlines(records, this));
    this.elementDeadlines = new ElementDeadlines(shared, this);
    this.scratch = new Entry(shared);
    shared.timers.add(timers);
    restartCensus();
  }

  void restartCensus() {
    if (census != null) {
      census.discard();
    }
    census = dropped || shared.groups.all().isEmpty() ? null : new GroupCensus(shared, this);
  }

  /** Where the records lie. */
  Allocator heap() {
    if (heap == null) {
      heap =
          shared.ownPagesTaken
              ? shared.recordPages.shareFor(this::moved)
              : new Heap(shared.pool, shared.use.records(), this::moved);
      shared.ownPagesTaken = true;
    }
    return heap;
  }

  @Nullable Heap ownPages() {
    return heap instanceof Heap own ? own : null;
  }

  private void moved(long from, long to) {
    long hash = records.hashOf(to);
    table.replace(hash, from, to);
    if (census != null) {
      census.moved(from, to, hash);
    }
  }

  public int number() {
    return number;
  }

  /** Tells this database's keys from those of the same name in any other, also after a swap. */
  public long salt() {
    return salt;
  }

  void renumber(int number) {
    this.number = number;
  }

  /** The number of keys, with those that have expired and are not yet reclaimed. */
  public long size() {
    return table.size();
  }

  /** The same for one slot of a cluster's node. */
  public int sizeOfSlot(int slot) {
    return table.sizeOfSlot(slot);
  }

  /**
   * Shows up to so many keys of a slot, lapsed or not. The visitor must not change the database.
   */
  public void forEachInSlot(int slot, int count, Consumer<Entry> visitor) {
    Entry entry = new Entry(shared);
    long cursor = KeyTable.cursorOf(HashSlots.firstHash(slot));
    for (int left = Math.min(count, sizeOfSlot(slot)); left > 0; left -= scanned.size()) {
      scanned.clear();
      cursor = table.scan(cursor, Math.min(SCAN_BATCH, left), scanned);
      records.prefetch(scanned);
      for (int i = 0; i < Math.min(left, scanned.size()); i++) {
        visitor.accept(pointAt(scanned.get(i), entry));
      }
    }
  }

  public Timers timers() {
    return timers;
  }

  /** Most databases never need these. */
  Timers elementTimers() {
    if (elementTimers == null) {
      elementTimers = new Timers(shared, table, elementDeadlines);
      shared.timers.add(elementTimers);
    }
    return elementTimers;
  }

  /** The number of hashes and sets in which some element has a deadline. */
  public long timedCollections() {
    return elementTimers == null ? 0 : elementTimers.keys();
  }

  /** Whether a flush has taken this database out of the keyspace. */
  public boolean isDropped() {
    return dropped;
  }

  /** Points an entry at a key, present or not. This is no use of the key, as eviction sees it. */
  public Entry lookUp(Bytes key, long hash, Entry entry) {
    long record = table.find(hash, key);
    return entry.point(this, key, hash, record == Memory.NONE ? record : expireIfNeeded(record));
  }

  /**
   * Like {@link #lookUp}, while a cursor may be in the same value: single elements that have lapsed
   * are only hidden.
   */
  public Entry lookUpKeepingElements(Bytes key, long hash, Entry entry) {
    long record = table.find(hash, key);
    return entry.point(
        this, key, hash, record == Memory.NONE ? record : expireIfNeeded(record, true));
  }

  /** Like {@link #lookUp}, outside a command: what has lapsed is hidden, and nothing changes. */
  public Entry peek(Bytes key, long hash, Entry entry) {
    long record = table.find(hash, key);
    return entry.point(this, key, hash, record == Memory.NONE ? record : hideIfLapsed(record));
  }

  private long hideIfLapsed(long record) {
    LapseRule rule = shared.rule;
    shared.rule = rule == LapseRule.RECLAIM ? LapseRule.HIDE : rule;
    long visible = expireIfNeeded(record);
    shared.rule = rule;
    return visible;
  }

  /**
   * Reclaims what has lapsed in a record, unless such data is being kept. Returns where the record
   * is now, or {@link Memory#NONE} if commands may not see it.
   */
  private long expireIfNeeded(long record) {
    return expireIfNeeded(record, false);
  }

  private long expireIfNeeded(long record, boolean keepsElements) {
    int header = records.header(record);
    if (Records.hasDeadline(header)
        && shared.lapsedBeforeMillis() > records.deadline(record, header)) {
      if (shared.rule == LapseRule.RECLAIM) {
        expire(record, records.hashOf(record));
      }
      return Memory.NONE;
    }
    return elementDeadlines.isIn(header)
        ? expireElementsIfNeeded(record, header, keepsElements)
        : record;
  }

  private long expireElementsIfNeeded(long record, int header, boolean keepsElements) {
    if (shared.lapsedBeforeMillis() <= elementDeadlines.firstOf(record, header)) {
      return record;
    }
    boolean hides = shared.rule == LapseRule.HIDE;
    if ((hides || keepsElements) && elementDeadlines.elementsOf(record).size() > 0) {
      return record;
    }
    return hides ? Memory.NONE : elementDeadlines.reclaimAtLookup(record);
  }

  /** Reclaims a key that lookups have passed over, so that its name can be used again. */
  public void expireHidden(Bytes key, long hash) {
    long record = table.find(hash, key);
    if (record == Memory.NONE) {
      return;
    }
    long deadline = deadlineOf(record);
    if (deadline != Entry.NO_DEADLINE && shared.time.nowMillis() > deadline) {
      expire(record, hash);
    } else if (elementDeadlines.isIn(records.header(record))) {
      elementDeadlines.reclaimAtLookup(record);
    }
  }

  /** Takes a step in sizing an empty table for its keys. Returns false when none is left. */
  public boolean prepareFor(long keys) {
    return table.prepareFor(keys);
  }

  /** Warms the processor's cache for lookups of these hashes. */
  public void prefetch(Longs hashes) {
    // Where most keys are absent, they are being written, or soon will be.
    if (table.prefetch(hashes, Long.SIZE) < hashes.size() / 2) {
      shared.usage.prefetchForNewKeys(number, hashes);
      if (census != null) {
        census.prefetchForNewKeys(hashes);
      }
    }
  }

  /**
   * Shows a visitor the live keys among about {@code count}, and returns the next cursor. A whole
   * scan starts and ends with 0. The visitor must not change the database.
   */
  public long scan(long cursor, long count, Consumer<Entry> visitor) {
    Entry entry = new Entry(shared);
    return scanLive(cursor, count, record -> visitor.accept(pointAt(record, entry)));
  }

  /** Like {@link #scan}, for a visitor that needs only each key's name and type. */
  public long scanNames(long cursor, long count, BiConsumer<Bytes, ValueType> visitor) {
    return scanLive(
        cursor,
        count,
        record ->
            visitor.accept(records.copyOfKey(record), Records.kind(records.header(record)).type));
  }

  private long scanLive(long cursor, long count, LongConsumer visitor) {
    long next = cursor;
    for (long left = count; left > 0; left = next == 0 ? 0 : left - scanned.size()) {
      scanned.clear();
      next = table.scan(next, (int) Math.min(left, SCAN_BATCH), scanned);
      records.prefetch(scanned);
      for (int i = 0; i < scanned.size(); i++) {
        long record =
            count - left < MAX_RECLAIMING_SCAN
                ? expireIfNeeded(scanned.get(i))
                : hideIfLapsed(scanned.get(i));
        if (record != Memory.NONE) {
          visitor.accept(record);
        }
      }
    }
    return next;
  }

  /** One small step of a scan that adds the hashes of strings which compression may change. */
  public long scanStrings(long cursor, boolean withCompressed, Longs hashes) {
    return scanRecords(
        cursor,
        record -> {
          int header = records.header(record);
          if (Records.mayCompress(header)
              && (withCompressed || Records.kind(header) != Kind.COMPRESSED_STRING)) {
            hashes.add(records.hashOf(record));
          }
        });
  }

  /** One small step of a scan that adds the hashes of the keys, lapsed or not, that pass a test. */
  public long scanHashes(long cursor, Predicate<Bytes> test, Longs hashes) {
    return scanRecords(
        cursor,
        record -> {
          if (test.test(records.copyOfKey(record))) {
            hashes.add(records.hashOf(record));
          }
        });
  }

  public CompressedCount compressed() {
    return compressed;
  }

  /** Shows the hashes of all keys, lapsed or not, in one go. */
  public void forEachHash(LongConsumer visitor) {
    forEachRecord(record -> visitor.accept(records.hashOf(record)));
  }

  void forEachRecord(LongConsumer visitor) {
    long cursor = 0;
    do {
      cursor = scanRecords(cursor, visitor);
    } while (cursor != 0);
  }

  void auditIndexes() {
    timers.audit(this);
    elementTimers().audit(this);
    if (census != null) {
      census.audit();
    }
  }

  /** One small step of a {@link #scan} that shows lapsed records too, and reclaims nothing. */
  public long scanRecords(long cursor, LongConsumer visitor) {
    scanned.clear();
    long next = table.scan(cursor, SCAN_BATCH, scanned);
    records.prefetch(scanned);
    for (int i = 0; i < scanned.size(); i++) {
      visitor.accept(scanned.get(i));
    }
    return next;
  }

  /** Finds a key that the running command has met, by its {@link Entry#keyHash}. */
  public Entry lookUpAgain(long hash, Entry entry) {
    long record = dropped ? Memory.NONE : recordOf(hash);
    Bytes key = record == Memory.NONE ? Entry.NO_KEY : records.key(record, keyView);
    return entry.point(this, key, hash, record);
  }

  long recordOf(long hash) {
    scanned.clear();
    table.collect(hash, Long.SIZE, scanned);
    for (int i = 0; i < scanned.size(); i++) {
      if (records.hashOf(scanned.get(i)) == hash) {
        return scanned.get(i);
      }
    }
    return Memory.NONE;
  }

  /**
   * Draws a key from a database that is not empty. The entry does not exist if the key drawn had
   * expired.
   */
  public Entry drawKey(Entry entry) {
    long record = expireIfNeeded(randomRecord());
    return record == Memory.NONE
        ? entry.point(this, Entry.NO_KEY, 0, record)
        : pointAt(record, entry);
  }

  Entry pointAt(long record, Entry entry) {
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

  /** Makes a key seem idle for so many more of an adaptive policy's ticks. */
  public void backdate(long record, int ticks) {
    records.setUsage(record, shared.usage.backdated(records.usage(record), ticks));
  }

  /** Warms the processor's cache for a look at these records. */
  public void prefetchRecords(Longs sampled) {
    records.prefetch(sampled);
  }

  public long deadlineOf(long record) {
    return records.deadline(record, records.header(record));
  }

  /** The name in a record, valid until the next one is asked for. */
  public Bytes keyOf(long record) {
    return records.copyOfKey(record);
  }

  /** As {@link Entry#footprint}. */
  public long footprintOf(long record) {
    int header = records.header(record);
    return Records.holdsChunks(header)
        ? pointAt(record, scratch).footprint()
        : Entry.recordFootprint(header);
  }

  public long hashOf(long record) {
    return records.hashOf(record);
  }

  public boolean hasDeadline(long record) {
    return Records.hasDeadline(records.header(record));
  }

  /** Whether an address noted earlier is still that of a record, in the slot of this hash. */
  public boolean holds(long record, long hash) {
    scanned.clear();
    table.collect(hash, Long.SIZE, scanned);
    for (int i = 0; i < scanned.size(); i++) {
      if (scanned.get(i) == record) {
        return true;
      }
    }
    return false;
  }

  /** Removes a record to make room, unless the {@link NoEvictFilter} covers it. */
  public void evict(long chosen) {
    long record = shared.rule == LapseRule.RECLAIM ? expireIfNeeded(chosen) : chosen;
    if (record != Memory.NONE && shared.noEvictFilter.allowsEviction(record)) {
      long hash = records.hashOf(record);
      shared.listener.evicted(leaving(record, hash));
      remove(record, hash);
    }
  }

  /** Removes the key with this hash, if commands can see it, and shows it to a listener before. */
  public boolean removeIfLive(long hash, Consumer<Entry> beforeRemoval) {
    long stored = recordOf(hash);
    long record = stored == Memory.NONE ? stored : expireIfNeeded(stored);
    if (record != Memory.NONE) {
      beforeRemoval.accept(leaving(record, hash));
      remove(record, hash);
    }
    return record != Memory.NONE;
  }

  void expire(long record, long hash) {
    long lagMillis = shared.time.nowMillis() - deadlineOf(record);
    shared.listener.expired(leaving(record, hash), lagMillis);
    remove(record, hash);
  }

  /** The entry that the {@link RemovalListener} is shown. */
  Entry leaving(long record, long hash) {
    return leaving.point(this, records.key(record, leavingKeyView), hash, record);
  }

  /** Lets a running snapshot save a key before it is changed, removed or created. */
  void beforeChange(long hash) {
    if (walk != null) {
      walk.beforeChange(hash);
    }
  }

  void beginWalk(DatabaseWalk walk) {
    this.walk = walk;
  }

  void endWalk() {
    walk = null;
  }

  @Nullable DatabaseWalk walk() {
    return walk;
  }

  void remove(long record, long hash) {
    beforeChange(hash);
    if (census != null) {
      census.beforeRemoval(record, hash);
    }
    int header = records.header(record);
    table.remove(hash, record);
    recount(header, 0);
    if (Records.kind(header).isCompressed()) {
      scratch.point(this, Entry.NO_KEY, 0, record).countCompressed(-1);
    }
    discardChunks(record, header);
    heap().free(record);
  }

  /** Keeps the counts right when a header changes. Header 0 counts as nothing. */
  void recount(int oldHeader, int newHeader) {
    timers.recount(oldHeader, newHeader);
    if (elementDeadlines.isIn(oldHeader) != elementDeadlines.isIn(newHeader)) {
      elementTimers().recount(oldHeader, newHeader);
    }
    if (Records.holdsChunks(oldHeader) != Records.holdsChunks(newHeader)) {
      recordsWithChunks += Records.holdsChunks(newHeader) ? 1 : -1;
    }
  }

  private void discardChunks(long record, int header) {
    if (Records.hasLongKey(header)) {
      shared.strings.discard(records.longKey(record, header));
    }
    if (Records.kind(header).isChunked()) {
      scratch.point(this, Entry.NO_KEY, 0, record).discardChunkedValue();
    }
  }

  /** Gives the database up. It is freed in slices. */
  void drop() {
    dropped = true;
    restartCensus();
    shared.timers.remove(timers);
    shared.timers.remove(elementTimers);
    shared.ownPagesTaken &= ownPages() == null;
    shared.garbage.discard(new Remains(this, records));
  }

  /** Whether some record refers to memory outside itself. */
  boolean holdsChunks() {
    return recordsWithChunks > 0;
  }

  /** For a dropped database: frees what a record refers to, and leaves the record. */
  void discardChunksOf(long record) {
    int header = records.header(record);
    recount(header, 0);
    discardChunks(record, header);
  }

  /** For a dropped database: frees a piece of its table or wheels. False if none is left. */
  boolean releaseSomeIndex() {
    return table.releaseSome()
        || timers.releaseSome()
        || (elementTimers != null && elementTimers.releaseSome());
  }
}
