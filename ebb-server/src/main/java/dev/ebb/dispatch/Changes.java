package dev.ebb.dispatch;

import dev.ebb.client.ReplyGate;
import dev.ebb.client.Waits;
import dev.ebb.client.Watches;
import dev.ebb.effect.EffectLog;
import dev.ebb.insight.RemovalHistory;
import dev.ebb.pubsub.KeyEvent;
import dev.ebb.pubsub.KeyspaceEvents;
import dev.ebb.rules.KeyRules;
import dev.ebb.stats.Counter;
import dev.ebb.stats.Statistics;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.keyspace.RemovalListener;
import dev.ebb.store.type.HashValue;
import dev.ebb.tracking.Tracking;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;

/**
 * The one door for changes: whatever a command or the store does to a key is told from here. Only
 * the history of removals hears from a command directly, since it names the client and the command.
 */
final class Changes implements RemovalListener {
  private final EffectLog effects;
  private final KeyspaceEvents events;
  private final Watches watches;
  private final Waits waits;
  private final Tracking tracking;
  private final Statistics statistics;
  private final RemovalHistory removals;
  private final ReplyGate gate;

  @SuppressWarnings("NullAway.Init") // They need the store, which needs this.
  private KeyRules rules;

  private BiConsumer<Entry, KeyEvent> follower = (entry, event) -> {};

  Changes(
      EffectLog effects,
      KeyspaceEvents events,
      Watches watches,
      Waits waits,
      Tracking tracking,
      Statistics statistics,
      RemovalHistory removals,
      ReplyGate gate) {
    this.removals = removals;
    this.gate = gate;
    this.watches = watches;
    this.waits = waits;
    this.tracking = tracking;
    this.events = events;
    this.effects = effects;
    this.statistics = statistics;
  }

  /** Names a part of the server that is made after the store, and has to hear of changes too. */
  void alsoTell(BiConsumer<Entry, KeyEvent> follower) {
    this.follower = follower;
  }

  void obey(KeyRules rules) {
    this.rules = rules;
  }

  void changed(Entry entry, KeyEvent event) {
    boolean wasAbsent = entry.takeWasAbsent();
    int database = entry.database().number();
    if (entry.exists() || wasAbsent) {
      watches.changed(database, entry.key());
    } else {
      watches.removed(database, entry.key());
    }
    waits.changed(entry);
    effects.noteChange();
    tracking.changed(entry.key());
    follower.accept(entry, event);
    rules.changed(entry, event, wasAbsent);
    if (wasAbsent && entry.exists() && event != KeyEvent.NEW) {
      events.publish(KeyEvent.NEW, database, entry.key());
    }
    events.publish(event, database, entry.key());
  }

  /** Tells of an entry that a feed has added to a stream, and has logged itself. */
  void appended(Entry stream) {
    int database = stream.database().number();
    watches.changed(database, stream.key());
    waits.changed(stream);
    tracking.removed(stream.key());
    if (gate.mode() == ReplyGate.Mode.WRITERS_AND_READERS) {
      gate.noteWrite();
      gate.noteWriteOf(stream.keyHash());
    }
    if (stream.takeWasAbsent()) {
      events.publish(KeyEvent.NEW, database, stream.key());
    }
    events.publish(KeyEvent.XADD, database, stream.key());
  }

  void changedBookkeeping(Entry entry, KeyEvent event) {
    rules.changed(entry, event, false);
    effects.noteChange();
    events.publish(event, entry.database().number(), entry.key());
  }

  /** Tells that the keys which these databases hold now are about to go, or have just come. */
  void changedWhole(Keyspace keyspace, IntPredicate databases) {
    effects.noteChange();
    tellClientsOfWhole(keyspace, databases);
  }

  /** All databases are about to be emptied, and no command is running. */
  void flushedAll(Keyspace keyspace) {
    effects.flushedAll();
    tellClientsOfWhole(keyspace, database -> true);
  }

  void tellClientsOfWhole(Keyspace keyspace, IntPredicate databases) {
    waits.changedWhole(databases);
    tracking.changedWhole();
    rules.changedWhole();
    Entry entry = keyspace.newEntry();
    watches.changed(key -> databases.test(key.database()) && key.lookUp(keyspace, entry).exists());
  }

  @Override
  public void leaving(Entry entry, Cause cause) {
    removals.note(entry, cause);
    rules.leaving(entry, cause);
  }

  @Override
  public void expired(int database, Bytes key, long lagMillis) {
    statistics.countExpiry(lagMillis);
    removed(database, key, KeyEvent.EXPIRED);
  }

  @Override
  public void evicted(int database, Bytes key) {
    statistics.count(Counter.EVICTED_KEYS);
    removed(database, key, KeyEvent.EVICTED);
  }

  private void removed(int database, Bytes key, KeyEvent event) {
    watches.removed(database, key);
    waits.removed(database, key);
    effects.removed(database, key);
    tracking.removed(key);
    events.publish(event, database, key);
  }

  @Override
  public boolean namesFields() {
    return events.namesFields();
  }

  @Override
  public void fieldExpired(int database, Bytes key, Bytes field, long lagMillis) {
    statistics.countFieldExpiry(1, lagMillis);
    effects.removedField(database, key, field);
    events.noteField(field);
  }

  @Override
  public void fieldsExpired(int database, Bytes key) {
    watches.removed(database, key);
    tracking.removed(key);
    events.publish(KeyEvent.HEXPIRED, database, key);
  }

  @Override
  public void allFieldsExpired(
      int database, Bytes key, HashValue hash, long lagMillis, boolean byCommand) {
    statistics.countFieldExpiry(hash.storedSize(), lagMillis);
    if (namesFields()) {
      hash.seekStored(0);
      do {
        events.noteField(hash.element());
      } while (hash.nextStored());
    }
    fieldsExpired(database, key);
    if (byCommand) {
      effects.removed(database, key);
    } else {
      removed(database, key, KeyEvent.DEL);
    }
  }
}
