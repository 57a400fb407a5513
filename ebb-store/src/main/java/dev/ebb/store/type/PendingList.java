package dev.ebb.store.type;

import dev.ebb.store.rows.Row;
import dev.ebb.store.rows.Shape;
import dev.ebb.store.rows.Tree;
import org.jspecify.annotations.Nullable;

/**
 * The IDs that a group has delivered and that are not yet acknowledged. It has no cursor, so it may
 * be changed while it is walked.
 *
 * <pre>
 * rows          key                  other words
 * by ID         group, ID            consumer, time, deliveries, turn
 * by consumer   consumer, ID
 * by delivery   group, place, turn   ID
 * </pre>
 *
 * The place is 0 for a released ID, and else the time plus 1. The turn is a serial number, which
 * keeps IDs of one place in the order in which they came there.
 */
public final class PendingList {
  /**
   * A copy of what the list holds for an ID.
   *
   * @param owner none, if the ID has been released for any consumer to claim
   */
  public record Item(
      StreamId id, @Nullable StreamConsumer owner, long deliveredMillis, long deliveries) {
    /** The count after one more delivery. The greatest marks a poisonous entry, and stays. */
    public long nextDeliveries() {
      return deliveries == Long.MAX_VALUE ? deliveries : deliveries + 1;
    }

    /** How long it is until the ID has been idle for a time, or 0. A released one always has. */
    public long millisUntilIdle(long idleMillis, long nowMillis) {
      return owner == null ? 0 : Math.max(0, idleMillis - Math.max(0, nowMillis - deliveredMillis));
    }
  }

  static final Shape BY_ID = new Shape(3, 7, 0, false);
  static final Shape BY_CONSUMER = new Shape(3, 3, 0, false);
  static final Shape BY_DELIVERY = new Shape(3, 5, 0, false);

  private static final int CONSUMER = 3;
  private static final int TIME = 4;
  private static final int DELIVERIES = 5;
  private static final int TURN = 6;

  private final StreamValue stream;
  private final long group;
  private final Tree byId;
  private final Tree byConsumer;
  private final Tree byDelivery;

  PendingList(StreamValue stream, long group) {
    this.stream = stream;
    this.group = group;
    this.byId = stream.tree(BY_ID);
    this.byConsumer = stream.tree(BY_CONSUMER);
    this.byDelivery = stream.tree(BY_DELIVERY);
  }

  public long size() {
    return stream.rowsOf(byId, group);
  }

  public long sizeOf(StreamConsumer consumer) {
    return stream.rowsOf(byConsumer, consumer.number);
  }

  /** The number of IDs without an owner. They come first in {@link #inDeliveryOrder}. */
  public long releasedCount() {
    byDelivery.find(stream.row().word(0, group).word(1, 1).word(2, 0));
    return byDelivery.rank() - stream.rowsBelow(byDelivery, group);
  }

  public @Nullable Item get(StreamId id) {
    return byId.find(keyOf(group, id)) ? item() : null;
  }

  /** An item by its place in the order of IDs. */
  public Item inIdOrder(long index) {
    byId.seek(stream.rowsBelow(byId, group) + index);
    return item();
  }

  /** An item by its place in line: the released ones, and then the longest idle first. */
  public Item inDeliveryOrder(long index) {
    byDelivery.seek(stream.rowsBelow(byDelivery, group) + index);
    byId.find(keyOf(group, idAt(byDelivery, 3)));
    return item();
  }

  /** The first item that is not before an ID: of one consumer, or with null of the group. */
  public @Nullable Item atLeast(StreamId id, @Nullable StreamConsumer owner) {
    Tree tree = owner == null ? byId : byConsumer;
    long scope = owner == null ? group : owner.number;
    if (!tree.seekAtLeast(keyOf(scope, id)) || tree.word(0) != scope) {
      return null;
    }
    return owner == null ? item() : get(idAt(byConsumer, 1));
  }

  /** Like {@link #atLeast}, for the first item after an ID. */
  public @Nullable Item after(StreamId id, @Nullable StreamConsumer owner) {
    return id.equals(StreamId.MAX) ? null : atLeast(id.next(), owner);
  }

  /**
   * Adds an ID, or replaces what is held for it, and puts it last among those of its time.
   *
   * @param owner null releases the ID, which then goes last among the released ones
   * @param deliveredMillis not negative
   */
  public void put(
      StreamId id, @Nullable StreamConsumer owner, long deliveredMillis, long deliveries) {
    stream.requireRoom(0);
    remove(id);
    long consumer = owner == null ? StreamNames.NONE : owner.number;
    long turn = stream.head.nextSerial();
    Row row = keyOf(group, id).word(CONSUMER, consumer).word(TIME, deliveredMillis);
    byId.add(row.word(DELIVERIES, deliveries).word(TURN, turn));
    row = placeOf(consumer, deliveredMillis, turn);
    byDelivery.add(row.word(3, id.millis()).word(4, id.sequence()));
    if (owner != null) {
      byConsumer.add(keyOf(consumer, id));
    }
  }

  /** Returns whether the ID was pending. */
  public boolean remove(StreamId id) {
    if (!byId.find(keyOf(group, id))) {
      return false;
    }
    long consumer = byId.word(CONSUMER);
    StreamValue.drop(byDelivery, placeOf(consumer, byId.word(TIME), byId.word(TURN)));
    if (consumer != StreamNames.NONE) {
      StreamValue.drop(byConsumer, keyOf(consumer, id));
    }
    byId.remove();
    return true;
  }

  void removeAllOf(StreamConsumer consumer) {
    for (long left = sizeOf(consumer); left > 0; left--) {
      byConsumer.seekAtLeast(keyOf(consumer.number, StreamId.ZERO));
      remove(idAt(byConsumer, 1));
    }
  }

  private Row keyOf(long scope, StreamId id) {
    return stream.row().word(0, scope).word(1, id.millis()).word(2, id.sequence());
  }

  private Row placeOf(long consumer, long deliveredMillis, long turn) {
    long place = consumer == StreamNames.NONE ? 0 : deliveredMillis + 1;
    return stream.row().word(0, group).word(1, place).word(2, turn);
  }

  private static StreamId idAt(Tree tree, int word) {
    return new StreamId(tree.word(word), tree.word(word + 1));
  }

  private Item item() {
    StreamConsumer owner = StreamConsumer.ofNumber(stream, byId.word(CONSUMER));
    return new Item(idAt(byId, 1), owner, byId.word(TIME), byId.word(DELIVERIES));
  }
}
