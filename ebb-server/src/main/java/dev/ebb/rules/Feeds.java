package dev.ebb.rules;

import dev.ebb.config.KeyRule;
import dev.ebb.effect.EffectLog;
import dev.ebb.stats.Counter;
import dev.ebb.stats.Statistics;
import dev.ebb.store.Store;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.MemoryExhaustedException;
import dev.ebb.store.time.Time;
import dev.ebb.store.type.EntryFields;
import dev.ebb.store.type.StreamGroup;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import dev.ebb.store.type.ValueType;
import dev.ebb.text.Words;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Appends removed keys to their feeds' streams. The store cannot take a write in the middle of a
 * removal, so the key is queued, and the log's group stays open until {@link #deliver}. That runs
 * before any other command or snapshot starts, which makes the two one step.
 */
final class Feeds {
  /** A stream that is far over a lowered length shrinks with each append, and not in one stall. */
  private static final int MAX_TRIMMED_AT_ONCE = 64;

  private static final Bytes KEY = Bytes.ofLatin1("key");
  private static final Bytes REASON = Bytes.ofLatin1("reason");
  private static final Bytes DEADLINE = Bytes.ofLatin1("deadline");
  private static final Bytes TYPE = Bytes.ofLatin1("type");
  private static final Bytes VALUE = Bytes.ofLatin1("value");
  private static final Bytes OMITTED = Bytes.ofLatin1("value-omitted");
  private static final Bytes TOO_LARGE = Bytes.ofLatin1("too-large");
  private static final Bytes EXPIRED = Bytes.ofLatin1("expired");
  private static final Bytes EVICTED = Bytes.ofLatin1("evicted");

  private final Store store;
  private final Keyspace keyspace;
  private final Time time;
  private final EffectLog effects;
  private final Statistics statistics;
  private final Consumer<Entry> tellAppended;
  private final FeedQueue queue;
  private final Entry target;
  private boolean holdsGroup;

  Feeds(
      Store store,
      Time time,
      Chunks buffers,
      EffectLog effects,
      Statistics statistics,
      Consumer<Entry> tellAppended) {
    this.store = store;
    this.keyspace = store.keyspace();
    this.time = time;
    this.effects = effects;
    this.statistics = statistics;
    this.tellAppended = tellAppended;
    this.queue = new FeedQueue(buffers);
    this.target = keyspace.newEntry();
  }

  /** Runs before the key's DEL is logged. */
  void take(Entry entry, KeyRule.Feed feed, boolean evicted) {
    try {
      queue.add(entry, feed, evicted);
    } catch (MemoryExhaustedException e) {
      statistics.count(Counter.FEED_DROPPED_ENTRIES);
      return;
    }
    if (!holdsGroup) {
      holdsGroup = true;
      effects.holdGroup();
    }
  }

  /** No entry or record address may be in use. Returns whether anything was queued. */
  boolean deliver() {
    if (!holdsGroup) {
      return false;
    }
    while (!queue.isEmpty()) {
      FeedQueue.Item item = queue.first();
      try {
        statistics.count(append(item) ? Counter.FEED_ENTRIES : Counter.FEED_DROPPED_ENTRIES);
      } catch (MemoryExhaustedException e) {
        statistics.count(Counter.FEED_DROPPED_ENTRIES);
      } finally {
        queue.removeFirst(item);
      }
    }
    holdsGroup = false;
    effects.releaseGroup();
    return true;
  }

  /** Returns false if a client has put something under the stream's name that takes no entry. */
  private boolean append(FeedQueue.Item item) {
    Entry entry = lookUp(keyspace.database(item.database()), item.feed().stream());
    if (entry.exists()
        && (entry.type() != ValueType.STREAM || entry.stream().lastId().equals(StreamId.MAX))) {
      return false;
    }
    List<Bytes> fields = fieldsOf(item);
    StreamValue stream = entry.stream();
    long maxLength = item.feed().maxLength();
    if (!store.budget().mayFeedsGrow()) {
      maxLength = Math.min(maxLength, Math.max(1, stream.size()));
    }
    StreamId id = stream.nextId(time.nowMillis());
    try (EntryFields.Builder builder = stream.newEntry(fields.size())) {
      fields.forEach(builder::add);
      stream.append(id, builder);
    }
    trim(stream, Math.min(MAX_TRIMMED_AT_ONCE, stream.size() - maxLength));
    effects.appended(item.database(), entry.key(), stream.size(), id, fields);
    tellAppended.accept(entry);
    return true;
  }

  private Entry lookUp(Database database, String stream) {
    Bytes name = Bytes.ofLatin1(stream);
    return database.lookUp(name, keyspace.hash(name), target);
  }

  private static List<Bytes> fieldsOf(FeedQueue.Item item) {
    return List.of(
        KEY,
        item.key(),
        REASON,
        item.evicted() ? EVICTED : EXPIRED,
        DEADLINE,
        Bytes.ofLatin1(Long.toString(item.deadline())),
        TYPE,
        Bytes.ofLatin1(Words.lowerCase(item.type())),
        item.value() == null ? OMITTED : VALUE,
        Objects.requireNonNullElse(item.value(), TOO_LARGE));
  }

  private void trim(StreamValue stream, long excess) {
    for (long rank = 0; rank < excess; rank++) {
      stream.seek(rank);
      if (!isAcknowledged(stream, stream.id())) {
        statistics.count(Counter.FEED_TRIMMED_UNREAD_ENTRIES);
      }
    }
    if (excess > 0) {
      stream.removeFirst(excess);
    }
  }

  private static boolean isAcknowledged(StreamValue stream, StreamId id) {
    for (long i = 0; i < stream.groupCount(); i++) {
      StreamGroup group = stream.groupAt(i);
      if (group.lastId().isBefore(id) || group.pending().get(id) != null) {
        return false;
      }
    }
    return stream.groupCount() > 0;
  }

  /** What the streams of these names hold, in all databases. */
  long bytesOf(List<String> streams) {
    long bytes = 0;
    for (Database database : keyspace.databases()) {
      for (String stream : streams) {
        Entry entry = lookUp(database, stream);
        bytes += entry.exists() && entry.type() == ValueType.STREAM ? entry.footprint() : 0;
      }
    }
    return bytes;
  }
}
