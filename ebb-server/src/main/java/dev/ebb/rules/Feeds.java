package dev.ebb.rules;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.change.Effect;
import dev.ebb.change.KeyEvent;
import dev.ebb.client.ReplyGate;
import dev.ebb.config.Config;
import dev.ebb.config.KeyDirectives;
import dev.ebb.stats.Counter;
import dev.ebb.stats.Statistics;
import dev.ebb.store.budget.Ledger;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.memory.MemoryExhaustedException;
import dev.ebb.store.time.Time;
import dev.ebb.store.type.EntryFields;
import dev.ebb.store.type.StreamGroup;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import dev.ebb.store.type.ValueType;
import dev.ebb.text.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntPredicate;

/**
 * Appends removed keys to their feeds' streams. The store cannot take a write in the middle of a
 * removal, so the keys wait in the {@link FeedQueue} until the commit. That logs the DEL and the
 * XADD as one transaction.
 */
public final class Feeds {
  /** A stream that is far over a lowered length shrinks with each append, and not in one stall. */
  private static final int MAX_TRIMMED_AT_ONCE = 64;

  /** Further streams count as ordinary data, since each append measures all of these. */
  private static final int MAX_SEEN_STREAMS = 256;

  private static final Bytes KEY = Bytes.ofLatin1("key");
  private static final Bytes REASON = Bytes.ofLatin1("reason");
  private static final Bytes DEADLINE = Bytes.ofLatin1("deadline");
  private static final Bytes TYPE = Bytes.ofLatin1("type");
  private static final Bytes FIELD = Bytes.ofLatin1("field");
  private static final Bytes MEMBER = Bytes.ofLatin1("member");
  private static final Bytes VALUE = Bytes.ofLatin1("value");
  private static final Bytes OMITTED = Bytes.ofLatin1("value-omitted");
  private static final Bytes TOO_LARGE = Bytes.ofLatin1("too-large");
  private static final Bytes EXPIRED = Bytes.ofLatin1("expired");
  private static final Bytes EVICTED = Bytes.ofLatin1("evicted");

  private final RuleBook book;
  private final FeedQueue queue;
  private final Keyspace keyspace;
  private final Ledger ledger;
  private final Time time;
  private final Statistics statistics;
  private final ReplyGate gate;
  private final Entry target;
  private final FeedNames names;

  /** In a cluster, the streams that have been seen to change. Elsewhere the rules name them. */
  private final Set<String> seenStreams = new HashSet<>();

  public Feeds(
      Config config,
      RuleBook book,
      FeedQueue queue,
      Keyspace keyspace,
      Ledger ledger,
      Time time,
      Statistics statistics,
      ReplyGate gate,
      IntPredicate keptSlots) {
    this.names = new FeedNames(keyspace, keptSlots);
    this.book = book;
    this.queue = queue;
    this.keyspace = keyspace;
    this.ledger = ledger;
    this.time = time;
    this.statistics = statistics;
    this.gate = gate;
    this.target = keyspace.newEntry();
    config.onChange(this::measureStreams, KeyDirectives.KEY_RULE);
  }

  public boolean readsChanges() {
    return !book.streams().isEmpty();
  }

  /** Appends the queued keys, and adds that to the changes. */
  public void deliver(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    while (!queue.isEmpty()) {
      FeedQueue.Item item = queue.first();
      try {
        // A replica gets its entries from the primary.
        if (keyspace.isPrimary()) {
          statistics.count(
              append(item, changes) ? Counter.FEED_ENTRIES : Counter.FEED_DROPPED_ENTRIES);
        }
      } catch (MemoryExhaustedException e) {
        statistics.count(Counter.FEED_DROPPED_ENTRIES);
      } finally {
        queue.removeFirst(item);
      }
    }
    if (touchesAnyStream(changes)) {
      measureStreams();
    }
  }

  /** Returns false if a client has put something under the stream's name that takes no entry. */
  private boolean append(FeedQueue.Item item, ChangeSet changes) {
    Bytes name = Bytes.ofLatin1(names.of(item.feed().stream(), item.key()));
    Entry entry = keyspace.database(item.database()).lookUp(name, keyspace.hash(name), target);
    if (entry.exists()
        && (entry.type() != ValueType.STREAM || entry.stream().lastId().equals(StreamId.MAX))) {
      return false;
    }
    List<Bytes> fields = fieldsOf(item);
    StreamValue stream = entry.stream();
    long maxLength = item.feed().maxLength();
    if (!ledger.mayFeedsGrow()) {
      maxLength = Math.min(maxLength, Math.max(1, stream.size()));
    }
    StreamId id = stream.nextId(time.nowMillis());
    try (EntryFields.Builder builder = stream.newEntry(fields.size())) {
      fields.forEach(builder::add);
      stream.append(id, builder);
    }
    trim(stream, Math.min(MAX_TRIMMED_AT_ONCE, stream.size() - maxLength));
    changes.add(entry, KeyEvent.XADD, Change.Author.SERVER);
    Effect effect = changes.effects().beginWithPrevious(item.database()).add("XADD").add(name);
    fields.forEach(effect.add("MAXLEN").add(stream.size()).add(id.toString())::add);
    if (gate.mode() == ReplyGate.Mode.WRITERS_AND_READERS) {
      gate.noteWrite();
      gate.noteWriteOf(entry.keyHash());
    }
    return true;
  }

  private static List<Bytes> fieldsOf(FeedQueue.Item item) {
    List<Bytes> fields =
        new ArrayList<>(
            List.of(
                KEY,
                item.key(),
                REASON,
                item.evicted() ? EVICTED : EXPIRED,
                DEADLINE,
                Bytes.ofLatin1(Long.toString(item.deadline())),
                TYPE,
                Bytes.ofLatin1(Words.lowerCase(item.type()))));
    boolean isMember = item.element() != null && item.type() == ValueType.SET;
    if (item.element() != null) {
      fields.addAll(List.of(isMember ? MEMBER : FIELD, item.element()));
    }
    if (!isMember) {
      fields.addAll(
          item.value() == null ? List.of(OMITTED, TOO_LARGE) : List.of(VALUE, item.value()));
    }
    return fields;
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

  private boolean touchesAnyStream(ChangeSet changes) {
    boolean touches = changes.changedDatabases() != null;
    for (Change change = changes.first(); change != null; change = changes.next()) {
      if (book.isFeed(change)) {
        touches = true;
        if (keyspace.hasSlots() && seenStreams.size() < MAX_SEEN_STREAMS) {
          seenStreams.add(change.key().toLatin1());
        }
      }
    }
    return touches;
  }

  /**
   * Totals the streams' bytes. The limit excludes them, or each eviction would only free room for
   * its own entry.
   */
  private void measureStreams() {
    long bytes = 0;
    for (String stream : keyspace.hasSlots() ? List.copyOf(seenStreams) : book.streams()) {
      long held = footprintOf(Bytes.ofLatin1(stream));
      bytes += held;
      if (held == 0) {
        seenStreams.remove(stream);
      }
    }
    ledger.setFeedBytes(bytes);
  }

  private long footprintOf(Bytes name) {
    long hash = keyspace.hash(name);
    long bytes = 0;
    for (Database database : keyspace.databases()) {
      Entry entry = database.peek(name, hash, target);
      bytes +=
          entry.exists() && entry.type() == ValueType.STREAM && book.isFeed(entry)
              ? entry.footprint()
              : 0;
    }
    return bytes;
  }
}
