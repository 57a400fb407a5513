package dev.ebb.store.keyspace;

import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.MemoryExhaustedException;
import dev.ebb.store.memory.Span;
import dev.ebb.store.table.KeyTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one database's {@link GroupShare}s exact. It counts the keys that it finds by a walk in
 * order of hash, and follows every change to a key that the walk has passed.
 */
final class GroupCensus {
  private static final int KEYS_PER_STEP = 64;
  private static final long PASSED_ALL = Long.MAX_VALUE;

  private final Shared shared;
  private final Records records;
  private final KeyGroups groups;
  private final ChangingKeys changing;
  private final Database database;
  private final @Nullable GroupShare[] shares;
  private final Longs scanned = new Longs();
  private long cursor;
  private @Nullable GroupShare lastIndexed;

  GroupCensus(Shared shared, Database database) {
    this.shared = shared;
    this.records = shared.records;
    this.groups = shared.groups;
    this.changing = groups.changing;
    this.database = database;
    this.shares = new GroupShare[groups.all().size()];
    this.cursor = database.size() == 0 ? PASSED_ALL : 0;
  }

  boolean isComplete() {
    return cursor == PASSED_ALL;
  }

  void countSome() {
    long from = cursor;
    scanned.clear();
    long next = database.table.scan(from, KEYS_PER_STEP, scanned);
    cursor = next == 0 ? PASSED_ALL : next;
    records.prefetch(scanned);
    for (int i = 0; i < scanned.size(); i++) {
      long record = scanned.get(i);
      long hash = records.hashOf(record);
      // After two segments have merged, a scan can start a little before its cursor.
      GroupShare share = KeyTable.cursorOf(hash) >= from ? shareOf(record, hash) : null;
      if (share != null) {
        boolean isEvictable = isEvictable(share, record, records.header(record));
        share.add(1, changing.sizeOf(database, record), isEvictable);
        if (isEvictable) {
          index(share, hash, record);
        }
      }
    }
  }

  /** Null if the key is in no group, or the walk is yet to count it. */
  private @Nullable GroupShare shareOf(long record, long hash) {
    int number = KeyTable.cursorOf(hash) < cursor ? groups.numberOf(record, hash) : KeyGroups.NONE;
    if (number == KeyGroups.NONE) {
      return null;
    }
    if (shares[number] == null) {
      shares[number] = new GroupShare(shared, database, groups.all().get(number));
    }
    return shares[number];
  }

  private boolean isEvictable(GroupShare share, long record, int header) {
    return share.group.hasQuota() && groups.mayEvict(record, header);
  }

  /** A key's change cannot be taken back here, so without memory the count starts over. */
  private void index(GroupShare share, long hash, long record) {
    lastIndexed = share;
    try {
      share.evictable.insert(hash, record);
    } catch (MemoryExhaustedException refused) {
      discard();
    }
  }

  /** Keys that arrive together tend to be of one group, so this guesses that of the last. */
  void prefetchForNewKeys(Longs hashes) {
    if (lastIndexed != null) {
      lastIndexed.evictable.prefetchSlots(hashes);
    }
  }

  /** Forgets all that has been counted. */
  void discard() {
    changing.forget(database);
    Stream.of(shares).filter(Objects::nonNull).forEach(GroupShare::discard);
    Arrays.fill(shares, null);
    lastIndexed = null;
    cursor = 0;
    groups.noteUncounted();
  }

  void beforeChange(long record, long hash) {
    if (!ChangingKeys.isSizedBy(records.header(record)) && !changing.bringForward(record)) {
      GroupShare share = shareOf(record, hash);
      if (share != null) {
        changing.add(
            share,
            record,
            changing.sizeOf(database, record),
            isEvictable(share, record, records.header(record)));
      }
    }
  }

  /** A key has a new header, and perhaps a new record. A new key had {@link Memory#NONE}. */
  void reshaped(long oldRecord, int oldHeader, long record, long hash) {
    GroupShare share = shareOf(record, hash);
    if (share == null) {
      return;
    }
    boolean isNew = oldRecord == Memory.NONE;
    int header = records.header(record);
    boolean wasEvictable = !isNew && isEvictable(share, record, oldHeader);
    boolean isEvictable = isEvictable(share, record, header);
    if (!isNew) {
      share.add(
          -1,
          changing.bringForward(oldRecord)
              ? -changing.takeLast()
              : -Entry.recordFootprint(oldHeader),
          wasEvictable);
    }
    share.add(1, Entry.recordFootprint(header), isEvictable);
    if (!ChangingKeys.isSizedBy(header)) {
      changing.add(share, record, Entry.recordFootprint(header), isEvictable);
    }
    if (wasEvictable && !isEvictable) {
      share.evictable.remove(hash, oldRecord);
    } else if (isEvictable && !wasEvictable) {
      index(share, hash, record);
    } else if (isEvictable && record != oldRecord) {
      share.evictable.replace(hash, oldRecord, record);
    }
  }

  /** Compaction has moved a record. */
  void moved(long from, long to, long hash) {
    changing.moved(from, to);
    GroupShare share = groups.hasQuotas() ? shareOf(to, hash) : null;
    if (share != null && isEvictable(share, to, records.header(to))) {
      share.evictable.replace(hash, from, to);
    }
  }

  void beforeRemoval(long record, long hash) {
    GroupShare share = shareOf(record, hash);
    if (share != null) {
      boolean isEvictable = isEvictable(share, record, records.header(record));
      share.add(
          -1,
          changing.bringForward(record) ? -changing.takeLast() : -changing.sizeOf(database, record),
          isEvictable);
      if (isEvictable) {
        share.evictable.remove(hash, record);
      }
    }
  }

  /** See {@link Audit}. */
  void audit() {
    record Tally(long keys, long bytes, long evictable, long evictableBytes) {
      Tally plus(Tally other) {
        return new Tally(
            keys + other.keys,
            bytes + other.bytes,
            evictable + other.evictable,
            evictableBytes + other.evictableBytes);
      }
    }
    changing.recountAll();
    Map<GroupShare, Tally> found = new HashMap<>();
    Span keyView = new Span(shared.memory);
    database.forEachRecord(
        record -> {
          long hash = records.hashOf(record);
          GroupShare share = shareOf(record, hash);
          if (share != null) {
            boolean isEvictable = isEvictable(share, record, records.header(record));
            Audit.require(
                isEvictable == (share.evictable.find(hash, records.key(record, keyView)) == record),
                "a group's table disagrees with its keys");
            long bytes = changing.sizeOf(database, record);
            var tally = new Tally(1, bytes, isEvictable ? 1 : 0, isEvictable ? bytes : 0);
            found.merge(share, tally, Tally::plus);
          }
        });
    for (GroupShare share : shares) {
      Audit.require(
          share == null
              || new Tally(share.keys, share.bytes, share.evictableKeys(), share.evictableBytes)
                  .equals(found.getOrDefault(share, new Tally(0, 0, 0, 0))),
          "a group's keys are miscounted");
    }
  }
}
