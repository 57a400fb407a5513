package dev.ebb.store.keyspace;

/** What a lookup makes of a key or a field that is past its deadline. */
enum LapseRule {
  /** It is removed. */
  RECLAIM,
  /** It stays, and counts as absent: while writes are paused, and on a replica. */
  HIDE,
  /** It counts as live: for commands that were logged when it was. */
  IGNORE
}
