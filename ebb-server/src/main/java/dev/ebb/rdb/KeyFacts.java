package dev.ebb.rdb;

import dev.ebb.store.keyspace.Entry;

/** What a file says of a key beside its name and value. */
final class KeyFacts {
  long deadline = Entry.NO_DEADLINE;
  long idleSeconds = RdbWriter.UNTOLD;
  int frequency = RdbWriter.UNTOLD;

  /** Where the key's value ends in the file. */
  long offset;

  void clear() {
    deadline = Entry.NO_DEADLINE;
    idleSeconds = RdbWriter.UNTOLD;
    frequency = RdbWriter.UNTOLD;
  }

  void copy(KeyFacts other) {
    deadline = other.deadline;
    idleSeconds = other.idleSeconds;
    frequency = other.frequency;
    offset = other.offset;
  }

  void requireAbsent(Entry entry) throws RdbException {
    if (entry.exists()) {
      throw new RdbException(offset, "database " + entry.database().number() + " has a key twice");
    }
  }

  void restoreUsage(Entry entry) {
    if (idleSeconds >= 0) {
      entry.setIdleSeconds(idleSeconds);
    }
    if (frequency >= 0) {
      entry.setFrequency(frequency);
    }
  }
}
