package dev.ebb.store.eviction;

import dev.ebb.store.keyspace.Database;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A key that sampling has met. It may since have been used, moved or deleted. */
final class Candidate {
  private @Nullable Database database;
  long record;
  long hash;
  int usage;

  void note(Database database, long record) {
    this.database = database;
    this.record = record;
    this.hash = database.hashOf(record);
    this.usage = database.usageOf(record);
  }

  Database database() {
    return Objects.requireNonNull(database);
  }

  /** Evicts the key if it is still as it was, and tells whether it did. */
  boolean evict(Eligibility eligibility) {
    return !database().isDropped()
        && database().holds(record, hash)
        && database().usageOf(record) == usage
        && eligibility.evict(database(), record);
  }
}
