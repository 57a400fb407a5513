package dev.ebb.store.keyspace;

/** What one set of {@link Timers} watches over: the deadlines of keys, or those of hash fields. */
interface Deadlines {
  boolean isIn(int header);

  /** The deadline that comes first in a record that has one. */
  long firstOf(long record, int header);

  int stampOf(long record, int header);

  void setStamp(long record, int stamp);

  /** Removes some of what has lapsed. Returns where the record is now, or {@code Memory.NONE}. */
  long reclaim(long record, long hash);
}
