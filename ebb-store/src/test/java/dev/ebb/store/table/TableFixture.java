package dev.ebb.store.table;

import static dev.ebb.store.Fixtures.newPool;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PagePool;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A table beside a list of what it should hold. A record is only a number, with a chosen hash. */
abstract class TableFixture implements RecordKeys {
  final PagePool pool = newPool();
  final Meter meter = new Meter();
  final Longs hashes = new Longs();
  final List<Long> live = new ArrayList<>();
  final SplittableRandom random = new SplittableRandom(1);
  final TableSpace space;
  KeyTable table;

  TableFixture(boolean hasSlots) {
    space = new TableSpace(pool, meter, this, hasSlots);
    table = new KeyTable(space);
  }

  /** Counts down from the highest address, so that every bit of a reference is in use. */
  static long recordAt(int index) {
    return (1L << Memory.ADDRESS_BITS) - 4 * (index + 1L);
  }

  /** How many records were made before this one. */
  static int indexOf(long record) {
    return (int) ((recordAt(0) - record) / 4);
  }

  static Bytes keyOf(long record) {
    return Bytes.of(ByteBuffer.allocate(Long.BYTES).putLong(record).array());
  }

  @Override
  public boolean hasKey(long record, Bytes key) {
    return keyOf(record).contentEquals(key);
  }

  @Override
  public void prefetch(Longs records) {}

  @Override
  public long hashOf(long record) {
    return hashes.get(indexOf(record));
  }

  long newRecord(long hash) {
    hashes.add(hash);
    return recordAt(hashes.size() - 1);
  }

  void insert(long hash) {
    long record = newRecord(hash);
    table.insert(hash, record);
    live.add(record);
  }

  long removeAt(int position) {
    Collections.swap(live, position, live.size() - 1);
    long record = live.remove(live.size() - 1);
    table.remove(hashOf(record), record);
    return record;
  }

  long removeAny() {
    return removeAt(random.nextInt(live.size()));
  }

  /** Gives some key a new record, as compaction does. */
  void moveAny() {
    int position = random.nextInt(live.size());
    long hash = hashOf(live.get(position));
    long moved = newRecord(hash);
    table.replace(hash, live.set(position, moved), moved);
  }

  long find(long record) {
    return table.find(hashOf(record), keyOf(record));
  }

  static List<Long> listOf(Longs longs) {
    return IntStream.range(0, longs.size()).mapToObj(longs::get).toList();
  }

  void assertMatchesModel() {
    assertThat(table.size()).isEqualTo(live.size());
    assertThat(live.stream().filter(record -> find(record) != record)).isEmpty();
    Longs scanned = new Longs();
    for (long cursor = table.scan(0, 7, scanned); cursor != 0; ) {
      cursor = table.scan(cursor, 7, scanned);
      assertThat(scanned.size()).isLessThanOrEqualTo(live.size());
    }
    assertThat(listOf(scanned).stream().sorted().toList())
        .isEqualTo(live.stream().sorted().toList());
  }
}
