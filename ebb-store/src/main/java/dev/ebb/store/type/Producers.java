package dev.ebb.store.type;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.rows.Row;
import dev.ebb.store.rows.Shape;
import dev.ebb.store.rows.Tree;
import org.jspecify.annotations.Nullable;

/**
 * The idempotent IDs that each producer has lately used in a stream, and the entries that they
 * made. One lapses {@link #seconds} after the time in its entry's ID. From then on it is not seen,
 * and later writes reclaim it.
 *
 * <pre>
 * rows      key                    other words   string
 * by hash   producer, hash, turn   entry ID      idempotent ID
 * by turn   producer, turn         hash
 * by age    entry's time, turn     producer
 * </pre>
 *
 * The turn is a serial number. A producer is one of the {@link StreamNames} while it has rows.
 */
public final class Producers {
  /** Takes an idempotent ID, as a view that is void afterwards, and its entry's ID. */
  @FunctionalInterface
  public interface Visitor {
    void visit(Bytes idempotentId, StreamId entry);
  }

  public static final int DEFAULT_SECONDS = 100;
  public static final int DEFAULT_MAX_SIZE = 100;
  public static final int MOST_SECONDS = 86_400;
  public static final int MOST_MAX_SIZE = 10_000;

  static final Shape BY_HASH = new Shape(3, 5, 1, false);
  static final Shape BY_TURN = new Shape(2, 3, 0, false);
  static final Shape BY_AGE = new Shape(2, 3, 0, false);

  private static final int RECLAIMED_PER_STEP = 16;

  private final StreamValue stream;
  private final StreamHead head;
  private final StreamNames names;
  private final Tree byHash;
  private final Tree byTurn;
  private final Tree byAge;

  Producers(StreamValue stream) {
    this.stream = stream;
    this.head = stream.head;
    this.names = stream.names;
    this.byHash = stream.tree(BY_HASH);
    this.byTurn = stream.tree(BY_TURN);
    this.byAge = stream.tree(BY_AGE);
  }

  public long seconds() {
    return head.get(StreamHead.IDMP_SECONDS);
  }

  /** How many idempotent IDs are kept for each producer. */
  public long maxSize() {
    return head.get(StreamHead.IDMP_MAX_SIZE);
  }

  /** Sets the limits, which are positive, and forgets all idempotent IDs. */
  public void configure(long seconds, long maxSize) {
    head.set(StreamHead.IDMP_SECONDS, seconds);
    head.set(StreamHead.IDMP_MAX_SIZE, maxSize);
    byHash.removeRange(0, byHash.size());
    byTurn.removeRange(0, byTurn.size());
    byAge.removeRange(0, byAge.size());
    for (long left = storedCount(); left > 0; left--) {
      names.remove(StreamNames.PRODUCERS, numberAt(0));
    }
  }

  /** The number of idempotent IDs ever added. */
  public long added() {
    return head.get(StreamHead.IDMP_ADDED);
  }

  /** The number of duplicates ever turned away. */
  public long duplicates() {
    return head.get(StreamHead.IDMP_DUPLICATES);
  }

  public void setTotals(long added, long duplicates) {
    head.set(StreamHead.IDMP_ADDED, added);
    head.set(StreamHead.IDMP_DUPLICATES, duplicates);
  }

  /** The entry that an idempotent ID made, if that is still known. */
  public @Nullable StreamId find(Bytes producer, Bytes idempotentId) {
    long number = names.find(StreamNames.PRODUCERS, producer);
    long hash = stream.slot.space.hash.of(idempotentId);
    for (boolean more = byHash.seekAtLeast(keyOf(number, hash, 0));
        more && byHash.word(0) == number && byHash.word(1) == hash;
        more = byHash.next()) {
      if (isLive(entryId().millis()) && byHash.string(0).contentEquals(idempotentId)) {
        return entryId();
      }
    }
    return null;
  }

  /**
   * Adds and counts an ID that {@link #find} misses. Past the limit, the producer's oldest goes.
   */
  public void add(Bytes producer, Bytes idempotentId, StreamId entry) {
    stream.requireRoom(2L * producer.length() + idempotentId.length());
    long number = names.find(StreamNames.PRODUCERS, producer);
    number = number == StreamNames.NONE ? names.add(StreamNames.PRODUCERS, producer) : number;
    long hash = stream.slot.space.hash.of(idempotentId);
    long turn = head.nextSerial();
    Row row = keyOf(number, hash, turn).word(3, entry.millis()).word(4, entry.sequence());
    byHash.add(row.string(0, idempotentId));
    byTurn.add(keyOf(number, turn, hash));
    byAge.add(keyOf(entry.millis(), turn, number));
    head.increment(StreamHead.IDMP_ADDED);
    if (stream.rowsOf(byTurn, number) > maxSize()) {
      byTurn.seek(stream.rowsBelow(byTurn, number));
      remove(number, byTurn.word(1));
    }
  }

  /** Frees a few of the IDs that have lapsed. */
  public void reclaimSome() {
    for (int i = 0; i < RECLAIMED_PER_STEP && byAge.first() && !isLive(byAge.word(0)); i++) {
      remove(byAge.word(2), byAge.word(1));
    }
  }

  private void remove(long number, long turn) {
    byTurn.find(keyOf(number, turn, 0));
    byHash.find(keyOf(number, byTurn.word(2), turn));
    StreamValue.drop(byAge, keyOf(entryId().millis(), turn, 0));
    byHash.remove();
    byTurn.remove();
    if (stream.rowsOf(byTurn, number) == 0) {
      names.remove(StreamNames.PRODUCERS, number);
    }
  }

  /** The number of idempotent IDs that have not lapsed. */
  public long idCount() {
    return byAge.size() - stream.rowsBelow(byAge, liveFromMillis());
  }

  /** The number of producers that have such an ID. */
  public long producerCount() {
    long stored = storedCount();
    if (idCount() == byAge.size()) {
      return stored;
    }
    long live = 0;
    for (long index = 0; index < stored; index++) {
      live += idCountAt(index) > 0 ? 1 : 0;
    }
    return live;
  }

  /** The bound for indexes of producers. It also counts those whose IDs have all lapsed. */
  public long storedCount() {
    return names.count(StreamNames.PRODUCERS);
  }

  /** A view that is void after the next use of any group, consumer or producer. */
  public Bytes nameAt(long index) {
    return names.name(numberAt(index));
  }

  /** The number of IDs that {@link #forEachIdAt} visits. */
  public long idCountAt(long index) {
    return forEachIdAt(index, (idempotentId, entry) -> {});
  }

  /** Visits a producer's IDs that have not lapsed, oldest first, and returns their number. */
  public long forEachIdAt(long index, Visitor visitor) {
    long number = numberAt(index);
    long visited = 0;
    for (boolean more = byTurn.seekAtLeast(keyOf(number, 0, 0));
        more && byTurn.word(0) == number;
        more = byTurn.next()) {
      byHash.find(keyOf(number, byTurn.word(2), byTurn.word(1)));
      if (isLive(entryId().millis())) {
        visitor.visit(byHash.string(0), entryId());
        visited++;
      }
    }
    return visited;
  }

  /** The number of a producer's IDs, with those that have lapsed and are still there. */
  public long storedIdCountAt(long index) {
    return stream.rowsOf(byTurn, numberAt(index));
  }

  /**
   * Moves to one of those by its age, the oldest first, for {@link #idempotentId} and {@link
   * #entryId}.
   */
  public void seekStored(long index, long rank) {
    long number = numberAt(index);
    byTurn.seek(stream.rowsBelow(byTurn, number) + rank);
    byHash.find(keyOf(number, byTurn.word(2), byTurn.word(1)));
  }

  public Bytes idempotentId() {
    return byHash.string(0);
  }

  private long numberAt(long index) {
    return names.numberAt(StreamNames.PRODUCERS, index);
  }

  private boolean isLive(long entryMillis) {
    return Long.compareUnsigned(entryMillis, liveFromMillis()) >= 0;
  }

  private long liveFromMillis() {
    return Math.max(0, stream.slot.space.time.nowMillis() - seconds() * 1000 + 1);
  }

  public StreamId entryId() {
    return new StreamId(byHash.word(3), byHash.word(4));
  }

  private Row keyOf(long first, long second, long third) {
    return stream.row().word(0, first).word(1, second).word(2, third);
  }
}
