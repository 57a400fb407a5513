package dev.ebb.dispatch;

import dev.ebb.client.BlockingKeys;
import dev.ebb.client.ReplyGate;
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
 * Passes each change to a key on to WATCH, blocked clients, the log, tracking, rules and keyspace
 * events. Commands report to the history of removals directly, since that records the client and
 * the command.
 */
final class Changes implements RemovalListener {
  private final EffectLog effects;
  private final KeyspaceEvents events;
  private final Watches watches;
  private final BlockingKeys blockingKeys;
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
      BlockingKeys blockingKeys,
      Tracking tracking,
      Statistics statistics,
      RemovalHistory removals,
      ReplyGate gate) {
    this.removals = removals;
    this.gate = gate;
    this.watches = watches;
    this.blockingKeys = blockingKeys;
    this.tracking = tracking;
    this.events = events;
    this.effects = effects;
    this.statistics = statistics;
  }

  /** Adds a listener that can only be made after the store. */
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
    blockingKeys.changed(entry);
    effects.noteChange();
    tracking.changed(entry.key());
    follower.accept(entry, event);
    rules.changed(entry, event, wasAbsent);
    if (wasAbsent && entry.exists() && event != KeyEvent.NEW) {
      events.publish(KeyEvent.NEW, database, entry.key());
    }
    events.publish(event, database, entry.key());
  }

  /** A feed has added an entry to a stream. The feed has already logged that. */
  void appended(Entry stream) {
    int database = stream.database().number();
    watches.changed(database, stream.key());
    blockingKeys.changed(stream);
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

  /** Called before the keys of these databases are dropped, and after others take their place. */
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
    blockingKeys.changedWhole(databases);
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
    blockingKeys.removed(database, key);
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
