package dev.ebb.rdb;

import dev.ebb.store.type.PendingList;
import dev.ebb.store.type.StreamConsumer;
import dev.ebb.store.type.StreamGroup;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Adds one group of the {@link StreamFormat} to a stream.
 *
 * <p>The pending IDs come before their owners. Until its owner is known, an ID is held as a
 * released one whose time is 1 too late, which tells it from those that are released and have 0.
 */
final class StreamGroupReader implements ValueReader {
  private static final long MAX_TIME = 1L << 62;

  /** What comes next. */
  private enum Part {
    PENDING_ID,
    CONSUMER,
    RELEASED_ID
  }

  private final ReadContext context;
  private final RdbInput input;
  private final Encoding encoding;
  private final StreamValue stream;
  private @Nullable StreamGroup group;
  private @Nullable StreamConsumer consumer;
  private Part part = Part.PENDING_ID;
  private long partsLeft;
  private long ownedLeft;
  private long unassigned;

  StreamGroupReader(ReadContext context, Encoding encoding) {
    this.context = context;
    this.input = context.input;
    this.encoding = encoding;
    this.stream = context.temporary.stream();
  }

  @Override
  public boolean finish() throws IOException {
    if (group == null) {
      readHead();
    } else if (ownedLeft > 0) {
      assign(group.pending(), consumer);
      ownedLeft--;
    } else if (partsLeft == 0) {
      return endParts();
    } else if (part == Part.CONSUMER) {
      readConsumer(group);
    } else {
      if (part == Part.PENDING_ID) {
        readPendingId(group.pending());
      } else {
        assign(group.pending(), null);
      }
      partsLeft--;
    }
    return false;
  }

  private boolean endParts() throws IOException {
    if (part == Part.PENDING_ID) {
      part = Part.CONSUMER;
    } else if (part == Part.CONSUMER && StreamFormat.has(encoding, Encoding.RELEASING_STREAM)) {
      part = Part.RELEASED_ID;
    } else if (unassigned > 0) {
      throw input.fault("a group has a pending ID without a consumer");
    } else {
      return true;
    }
    partsLeft = input.count();
    return false;
  }

  private void readHead() throws IOException {
    if (!context.first.finish()) {
      return;
    }
    if (stream.group(context.first.bytes()) != null) {
      throw input.fault("a stream has a group twice");
    }
    StreamId lastId = StreamFormat.readId(input);
    long entriesRead =
        StreamFormat.has(encoding, Encoding.COUNTED_STREAM)
            ? input.length()
            : stream.addedUpTo(lastId);
    group = stream.addGroup(context.first.bytes(), lastId, entriesRead);
    context.first.clear();
    partsLeft = input.count();
  }

  private void readPendingId(PendingList pending) throws IOException {
    StreamId id = StreamFormat.readRawId(input);
    if (pending.get(id) != null) {
      throw input.fault("a group has a pending ID twice");
    }
    long deliveredMillis = readTime(0);
    long deliveries = input.length();
    // Valkey counts on past the greatest number that it can show.
    pending.put(id, null, deliveredMillis + 1, deliveries < 0 ? Long.MAX_VALUE : deliveries);
    unassigned++;
  }

  private void readConsumer(StreamGroup group) throws IOException {
    if (!context.first.finish()) {
      return;
    }
    if (group.consumer(context.first.bytes()) != null) {
      throw input.fault("a group has a consumer twice");
    }
    long seenMillis = readTime(0);
    long activeMillis =
        StreamFormat.has(encoding, Encoding.ACTIVE_STREAM)
            ? readTime(StreamConsumer.NEVER)
            : seenMillis;
    consumer = group.addConsumer(context.first.bytes(), seenMillis);
    consumer.setActiveMillis(activeMillis);
    context.first.clear();
    ownedLeft = input.count();
    partsLeft--;
  }

  private void assign(PendingList pending, @Nullable StreamConsumer owner) throws IOException {
    PendingList.Item item = pending.get(StreamFormat.readRawId(input));
    if (item == null) {
      throw input.fault("an ID is owned or released, and is not pending in its group");
    }
    if (item.owner() != null || item.deliveredMillis() == 0) {
      throw input.fault("a pending ID is owned or released twice");
    }
    pending.put(
        item.id(), owner, owner == null ? 0 : item.deliveredMillis() - 1, item.deliveries());
    unassigned--;
  }

  private long readTime(long least) throws IOException {
    long millis = input.int64();
    if (millis < least || millis > MAX_TIME) {
      throw input.fault("a group has a time of " + millis + ", which is out of range");
    }
    return millis;
  }
}
