package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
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
