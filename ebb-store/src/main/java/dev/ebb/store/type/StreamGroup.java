package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** A consumer group. It is good through any change, until it is removed or the command ends. */
public final class StreamGroup {
  /** For {@link #entriesRead}: nobody knows. */
  public static final long UNKNOWN = -1;

  private static final int LAST_MILLIS = 0;
  private static final int LAST_SEQUENCE = 1;
  private static final int ENTRIES_READ = 2;

  private final StreamValue stream;
  private final StreamNames names;
  private final long number;
  private final PendingList pending;

  StreamGroup(StreamValue stream, long number) {
    this.stream = stream;
    this.names = stream.names;
    this.number = number;
    this.pending = new PendingList(stream, number);
  }

  /** A view that is void after the next use of any group, consumer or producer. */
  public Bytes name() {
    return names.name(number);
  }

  /** The last ID that was delivered. */
  public StreamId lastId() {
    return new StreamId(names.word(number, LAST_MILLIS), names.word(number, LAST_SEQUENCE));
  }

  /** How many entries had ever been added up to {@link #lastId}, or {@link #UNKNOWN}. */
  public long entriesRead() {
    return names.word(number, ENTRIES_READ);
  }

  public void setPosition(StreamId lastId, long entriesRead) {
    names.setWord(number, LAST_MILLIS, lastId.millis());
    names.setWord(number, LAST_SEQUENCE, lastId.sequence());
    names.setWord(number, ENTRIES_READ, entriesRead);
  }

  /** Moves past the entry with the next ID after {@link #lastId}. It moves the stream's cursor. */
  public void advanceTo(StreamId id) {
    boolean counts = isCountExact() && !lastId().isBefore(stream.firstId());
    setPosition(id, counts ? entriesRead() + 1 : stream.addedUpTo(id));
  }

  /** How many entries are still to be delivered, if the counters tell. It moves the cursor. */
  public OptionalLong lag() {
    if (stream.size() == 0) {
      return OptionalLong.of(0);
    }
    StreamId first = stream.firstId();
    if (lastId().isBefore(first) && stream.maxDeletedId().isBefore(first)) {
      return OptionalLong.of(stream.size());
    }
    long read = isCountExact() ? entriesRead() : stream.addedUpTo(lastId());
    return read == UNKNOWN ? OptionalLong.empty() : OptionalLong.of(stream.entriesAdded() - read);
  }

  /** A deletion from the group's position on spoils its count. */
  private boolean isCountExact() {
    StreamId deleted = stream.maxDeletedId();
    return entriesRead() != UNKNOWN
        && (deleted.equals(StreamId.ZERO) || deleted.isBefore(lastId()));
  }

  public PendingList pending() {
    return pending;
  }

  public long consumerCount() {
    return names.count(number);
  }

  /** A consumer by its place in the order of names. */
  public StreamConsumer consumerAt(long index) {
    return new StreamConsumer(stream, names.numberAt(number, index));
  }

  public @Nullable StreamConsumer consumer(Bytes name) {
    return StreamConsumer.ofNumber(stream, names.find(number, name));
  }

  /** Adds a consumer with a name that no other in the group has. It has never been active. */
  public StreamConsumer addConsumer(Bytes name, long seenMillis) {
    StreamConsumer consumer = new StreamConsumer(stream, names.add(number, name));
    consumer.setSeenMillis(seenMillis);
    consumer.setActiveMillis(StreamConsumer.NEVER);
    return consumer;
  }

  /** Removes a consumer, and what is pending for it. */
  public void removeConsumer(StreamConsumer consumer) {
    pending.removeAllOf(consumer);
    names.remove(number, consumer.number);
  }

  /** Removes the group, with its consumers and its pending list. */
  public void remove() {
    for (long left = consumerCount(); left > 0; left--) {
      long consumer = names.numberAt(number, 0);
      stream.removeRowsOf(stream.tree(PendingList.BY_CONSUMER), consumer);
      names.remove(number, consumer);
    }
    stream.removeRowsOf(stream.tree(PendingList.BY_ID), number);
    stream.removeRowsOf(stream.tree(PendingList.BY_DELIVERY), number);
    names.remove(StreamNames.GROUPS, number);
  }
}
