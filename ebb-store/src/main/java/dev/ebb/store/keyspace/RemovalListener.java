package dev.ebb.store.keyspace;

import dev.ebb.store.bytes.Bytes;

/**
 * Hears of each key that the store removes of its own accord, just before it goes. A listener must
 * not call back into the store, and the key's bytes are void once it returns.
 */
public interface RemovalListener {
  /** The key's deadline passed {@code lagMillis} ago. */
  void expired(int database, Bytes key, long lagMillis);

  void evicted(int database, Bytes key);
}
