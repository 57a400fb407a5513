package dev.ebb.store.type;

/**
 * The words that a stream keeps in its record, before the heads of its trees. Those of an absent
 * stream read as zero.
 *
 * <pre>
 * offset  bytes  field
 *      0     16  the last ID that was given out
 *     16     16  the greatest ID that was deleted
 *     32      8  the entries ever added
 *     40      8  the last serial number that was given out
 *     48      8  for how many seconds idempotent IDs are kept
 *     56      8  how many of them are kept for each producer
 *     64      8  the idempotent IDs ever added
 *     72      8  the duplicates ever turned away
 * </pre>
 */
final class StreamHead {
  static final int LAST_ID = 0;
  static final int MAX_DELETED_ID = 16;
  static final int ENTRIES_ADDED = 32;
  private static final int SERIAL = 40;
  static final int IDMP_SECONDS = 48;
  static final int IDMP_MAX_SIZE = 56;
  static final int IDMP_ADDED = 64;
  static final int IDMP_DUPLICATES = 72;
  static final int BYTES = 80;

  private final ValueSlot slot;

  StreamHead(ValueSlot slot) {
    this.slot = slot;
  }

  long get(int field) {
    return slot.exists() ? slot.space.memory.getLong(slot.valueAddress() + field) : 0;
  }

  void set(int field, long value) {
    slot.beforeChange();
    slot.space.memory.putLong(slot.valueAddress() + field, value);
  }

  long increment(int field) {
    long value = get(field) + 1;
    set(field, value);
    return value;
  }

  StreamId getId(int field) {
    return new StreamId(get(field), get(field + Long.BYTES));
  }

  void setId(int field, StreamId id) {
    set(field, id.millis());
    set(field + Long.BYTES, id.sequence());
  }

  /** A number from 1 on, greater than all before it: to name a thing, or to keep an order. */
  long nextSerial() {
    return increment(SERIAL);
  }
}
