package dev.ebb.store.keyspace;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.PageArray;
import dev.ebb.store.memory.SizeClasses;
import dev.ebb.store.memory.Span;
import dev.ebb.store.value.ChunkedStrings;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One key of one database, present or absent, as {@link Database#lookUp} found it. It is good until
 * the command ends, or until the same key is changed through another entry. Except where a method
 * says otherwise, the key must exist.
 */
public final class Entry {
  /** The deadline of a key that does not expire. */
  public static final long NO_DEADLINE = -1;

  static final Bytes NO_KEY = Bytes.of(new byte[0]);

  /** What the table and the wheel hold for one key, on average. */
  private static final int INDEX_BYTES = 16;

  /** What the parts of a large value can take beyond their size, by each starting a page. */
  private static final int PAGE_SLACK_BYTES = 8 * PageArray.PAGE_BYTES;

  private final Shared shared;
  private final Records records;
  private final Memory memory;
  private final Span valueView;
  private @Nullable Database database;
  private Bytes key = NO_KEY;
  private long hash;
  private long record;
  private boolean newKey;

  Entry(Shared shared) {
    this.shared = shared;
    this.records = shared.records;
    this.memory = shared.memory;
    this.valueView = new Span(memory);
  }

  Entry point(Database database, Bytes key, long hash, long record) {
    this.database = database;
    this.key = key;
    this.hash = hash;
    this.record = record;
    this.newKey = record == Memory.NONE;
    return this;
  }

  /** Whether the key was absent at the lookup. Only the first call after it can say so. */
  public boolean takeWasAbsent() {
    boolean wasAbsent = newKey;
    newKey = false;
    return wasAbsent;
  }

  /** An upper bound on what a string key of these lengths adds to the used memory. */
  public static long stringFootprint(int keyLength, long valueLength) {
    boolean inline = valueLength <= Records.MAX_INLINE_VALUE_BYTES;
    int recordBytes = Records.overhead(keyLength) + (inline ? (int) valueLength : Long.BYTES);
    return SizeClasses.roundUp(recordBytes)
        + (Records.isLongKey(keyLength) ? ChunkedStrings.footprint(keyLength) : 0)
        + (inline ? 0 : ChunkedStrings.footprint(valueLength))
        + INDEX_BYTES;
  }

  public Database database() {
    return Objects.requireNonNull(database);
  }

  public Bytes key() {
    return key;
  }

  public boolean exists() {
    return record != Memory.NONE;
  }

  public ValueType type() {
    return Records.kind(records.header(record)).type;
  }

  /** The deadline in epoch milliseconds; {@link #NO_DEADLINE} for none, or for an absent key. */
  public long deadline() {
    return exists() ? records.deadline(record, records.header(record)) : NO_DEADLINE;
  }

  /** Records a use of the key, for eviction. */
  public void touch() {
    records.setUsage(record, shared.usage.afterUse(records.usage(record)));
  }

  public long idleMillis() {
    return shared.usage.idleMillis(records.usage(record));
  }

  public int frequency() {
    return shared.usage.frequency(records.usage(record));
  }

  /** The memory that the key holds, with its share of the indexes; 0 for an absent key. */
  public long footprint() {
    if (!exists()) {
      return 0;
    }
    int header = records.header(record);
    return SizeClasses.roundUp(Records.size(header))
        + (Records.hasLongKey(header) ? ChunkedStrings.footprint(key.length()) : 0)
        + (Records.kind(header).chunked ? ChunkedStrings.footprint(string().length()) : 0)
        + INDEX_BYTES;
  }

  /** A view of a string value, which is void after the next change to the key. */
  public Bytes string() {
    int header = records.header(record);
    if (Records.kind(header).chunked) {
      return shared.strings.view(records.chunkedValue(record, header));
    }
    return valueView.wrap(record + Records.valueOffset(header), Records.valueLength(header));
  }

  /** Creates the key, or replaces its value of any type and its deadline. */
  public void setString(Bytes value, long deadline) {
    if (value.length() > Records.MAX_INLINE_VALUE_BYTES) {
      requireRoom(value.length());
      replaceWithChunked(shared.strings.create(value), deadline);
      return;
    }
    long replaced = chunkedValue();
    memory.write(
        reshape(Kind.INLINE_STRING, value.length(), deadline, 0), value, 0, value.length());
    discard(replaced);
  }

  /**
   * Overwrites or extends a string from {@code offset} on, and fills any gap with zeros. An absent
   * key is created, and a deadline is kept.
   */
  public void writeString(int offset, Bytes part) {
    int oldLength = exists() ? string().length() : 0;
    int length = Math.max(oldLength, offset + part.length());
    if (length <= Records.MAX_INLINE_VALUE_BYTES) {
      long value = reshape(Kind.INLINE_STRING, length, deadline(), oldLength);
      memory.zero(value + oldLength, offset - oldLength);
      memory.write(value + offset, part, 0, part.length());
      return;
    }
    long string = chunkedValue();
    if (string == ChunkedStrings.EMPTY) {
      requireRoom(length);
      string = exists() ? shared.strings.create(string()) : string;
    }
    adoptChunked(shared.strings.write(string, offset, part), deadline());
  }

  /** Asks once for all the parts of a large value, so that none is left behind by a refusal. */
  private void requireRoom(int valueLength) {
    shared.pool.require(stringFootprint(key.length(), valueLength) + PAGE_SLACK_BYTES);
  }

  /** Sets the deadline, or clears it with {@link #NO_DEADLINE}. */
  public void setDeadline(long deadline) {
    int header = records.header(record);
    int valueLength = Records.valueLength(header);
    reshape(Records.kind(header), valueLength, deadline, valueLength);
  }

  public void delete() {
    database().remove(record, hash);
    record = Memory.NONE;
  }

  /** Gives another key, present or not, a copy of this value and deadline. */
  public void copyTo(Entry target) {
    target.setString(string(), deadline());
  }

  /** Hands the value, deadline and history to another key, without copying a large value. */
  public void moveTo(Entry target) {
    long string = chunkedValue();
    if (string == ChunkedStrings.EMPTY) {
      copyTo(target);
    } else {
      target.replaceWithChunked(string, deadline());
      memory.putLong(record + Records.valueOffset(records.header(record)), ChunkedStrings.EMPTY);
    }
    records.setUsage(target.record, records.usage(record));
    delete();
  }

  private long chunkedValue() {
    int header = exists() ? records.header(record) : 0;
    return Records.kind(header).chunked
        ? records.chunkedValue(record, header)
        : ChunkedStrings.EMPTY;
  }

  private void replaceWithChunked(long string, long deadline) {
    long replaced = chunkedValue();
    adoptChunked(string, deadline);
    discard(replaced);
  }

  private void adoptChunked(long string, long deadline) {
    memory.putLong(reshape(Kind.CHUNKED_STRING, Long.BYTES, deadline, 0), string);
  }

  private void discard(long string) {
    if (string != ChunkedStrings.EMPTY) {
      shared.strings.discard(string);
    }
  }

  /**
   * Gives the key a record of this shape, and returns the address of its value, of which the first
   * {@code keptBytes} are carried over. Every change but a deletion comes through here.
   */
  private long reshape(Kind kind, int valueLength, long deadline, int keptBytes) {
    int header = records.headerFor(kind, key.length(), valueLength, deadline);
    int oldHeader = 0;
    long oldDeadline = NO_DEADLINE;
    if (exists()) {
      oldHeader = records.header(record);
      oldDeadline = records.deadline(record, oldHeader);
      header = Records.withStamp(header, Records.stamp(oldHeader));
      if (header != oldHeader) {
        resize(oldHeader, header, keptBytes);
      }
      if (shared.usage.tracksChanges()) {
        records.setUsage(record, shared.usage.recent());
      }
      records.setHeaderAndDeadline(record, header, deadline);
    } else {
      create(header, deadline);
    }
    if (header != oldHeader) {
      database().recount(oldHeader, header);
    }
    if (deadline != NO_DEADLINE && (oldDeadline == NO_DEADLINE || deadline < oldDeadline)) {
      database().timers().schedule(record, hash, deadline);
    }
    return record + Records.valueOffset(header);
  }

  private void create(int header, long deadline) {
    long longKey = Records.hasLongKey(header) ? shared.strings.create(key) : ChunkedStrings.EMPTY;
    long created = database().heap.allocate(Records.size(header));
    records.setHeaderAndDeadline(created, header, deadline);
    records.setUsage(created, shared.usage.ofNewKey());
    if (Records.hasLongKey(header)) {
      records.setLongKey(created, header, longKey, hash);
    } else {
      records.setShortKey(created, header, key);
    }
    database().table.insert(hash, created);
    record = created;
  }

  private void resize(int oldHeader, int header, int keptBytes) {
    long old = record;
    int size = SizeClasses.roundUp(Records.size(header));
    boolean fits = size == SizeClasses.roundUp(Records.size(oldHeader));
    long resized = fits ? old : database().heap.allocate(size);
    int from = Records.keyOffset(oldHeader);
    int carried = Records.valueOffset(oldHeader) - from + keptBytes;
    memory.copy(old + from, resized + Records.keyOffset(header), carried);
    if (!fits) {
      records.setUsage(resized, records.usage(old));
      database().table.replace(hash, old, resized);
      database().heap.free(old);
      record = resized;
    }
  }
}
