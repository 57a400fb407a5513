package dev.ebb.command;

import dev.ebb.pubsub.KeyEvent;
import dev.ebb.pubsub.KeyspaceEvents;
import dev.ebb.stats.Counter;
import dev.ebb.stats.Statistics;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.RemovalListener;

/** The one door for changes: whatever a command or the store does to a key is told from here. */
final class Changes implements RemovalListener {
  private final KeyspaceEvents events;
  private final Statistics statistics;

  Changes(KeyspaceEvents events, Statistics statistics) {
    this.events = events;
    this.statistics = statistics;
  }

  void changed(Entry entry, KeyEvent event) {
    boolean wasAbsent = entry.takeWasAbsent();
    if (!events.areHeard()) {
      return;
    }
    int database = entry.database().number();
    if (wasAbsent && entry.exists() && event != KeyEvent.NEW) {
      events.publish(KeyEvent.NEW, database, entry.key());
    }
    events.publish(event, database, entry.key());
  }

  @Override
  public void expired(int database, Bytes key, long lagMillis) {
    statistics.countExpiry(lagMillis);
    events.publish(KeyEvent.EXPIRED, database, key);
  }

  @Override
  public void evicted(int database, Bytes key) {
    statistics.count(Counter.EVICTED_KEYS);
    events.publish(KeyEvent.EVICTED, database, key);
  }
}
