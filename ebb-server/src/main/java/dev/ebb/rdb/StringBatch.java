package dev.ebb.rdb;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.memory.Longs;
import java.util.Arrays;

/**
 * Short strings that have been read, and are stored together. Each key's slot in the table is a
 * cache miss, and those of a batch overlap.
 */
final class StringBatch {
  private static final int KEYS = 32;
  private static final int MAX_ITEM_BYTES = 1 << 10;

  private static final class Item {
    final byte[] bytes = new byte[MAX_ITEM_BYTES];
    final Slice key = new Slice();
    final Slice value = new Slice();
    final KeyFacts facts = new KeyFacts();
  }

  private final Keyspace keyspace;
  private final Entry entry;
  private final Item[] items = new Item[KEYS];
  private final Longs hashes = new Longs();

  StringBatch(Keyspace keyspace) {
    this.keyspace = keyspace;
    this.entry = keyspace.newEntry();
    Arrays.setAll(items, unused -> new Item());
  }

  static boolean takes(Bytes key, Bytes value) {
    return key.length() <= MAX_ITEM_BYTES - value.length();
  }

  /** Copies a key of the same database as the others. Returns whether the batch is now full. */
  boolean add(Bytes key, Bytes value, KeyFacts facts) {
    Item item = items[hashes.size()];
    key.copyTo(0, item.bytes, 0, key.length());
    value.copyTo(0, item.bytes, key.length(), value.length());
    item.key.wrap(item.bytes, 0, key.length());
    item.value.wrap(item.bytes, key.length(), value.length());
    item.facts.copy(facts);
    hashes.add(keyspace.hash(item.key));
    return hashes.size() == KEYS;
  }

  void storeIn(Database database) throws RdbException {
    database.prefetch(hashes);
    for (int i = 0; i < hashes.size(); i++) {
      Item item = items[i];
      item.facts.requireAbsent(database.lookUp(item.key, hashes.get(i), entry));
      entry.setString(item.value, item.facts.deadline);
      item.facts.restoreUsage(entry);
    }
    hashes.clear();
  }
}
