package dev.ebb.store.keyspace;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.HashValue;

/**
 * Called just before the store expires or evicts a key. A listener must not call back into the
 * store, and the key's bytes are void once it returns.
 */
public interface RemovalListener {
  /** Why the store removes a key. */
  enum Cause {
    EXPIRED,
    FIELDS_EXPIRED,
    EVICTED
  }

  /** Comes before the method for its cause, with an entry that may be read. */
  default void leaving(Entry entry, Cause cause) {}

  /** The key's deadline passed {@code lagMillis} ago. */
  void expired(int database, Bytes key, long lagMillis);

  void evicted(int database, Bytes key);

  /** A field's deadline passed {@code lagMillis} ago. {@link #fieldsExpired} follows. */
  void fieldExpired(int database, Bytes key, Bytes field, long lagMillis);

  /** Some fields of a hash have gone, and others stay. */
  void fieldsExpired(int database, Bytes key);

  /**
   * A hash goes because all its fields have lapsed, the first of them {@code lagMillis} ago.
   *
   * @param byCommand whether a command has just removed the last live field, and will report the
   *     deletion itself
   */
  void allFieldsExpired(int database, Bytes key, HashValue hash, long lagMillis, boolean byCommand);

  /** Whether {@link #allFieldsExpired} would read every field, which a slice has no time for. */
  default boolean namesFields() {
    return false;
  }
}
