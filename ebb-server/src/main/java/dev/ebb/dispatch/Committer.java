package dev.ebb.dispatch;

import dev.ebb.change.ChangeSet;
import dev.ebb.change.EffectLog;
import dev.ebb.client.BlockingKeys;
import dev.ebb.client.Leases;
import dev.ebb.client.Watches;
import dev.ebb.pubsub.KeyspaceEvents;
import dev.ebb.replication.OwnDeadlines;
import dev.ebb.rules.Feeds;
import dev.ebb.rules.KeyRules;
import dev.ebb.rules.Refreshes;
import dev.ebb.tracking.Tracking;

/** Applies the consequences of every change to the data. */
public record Committer(
    ChangeSet changes,
    KeyRules rules,
    Feeds feeds,
    EffectLog log,
    OwnDeadlines ownDeadlines,
    Refreshes refreshes,
    Leases leases,
    Unlinker unlinker,
    SlotDropper dropper,
    Watches watches,
    Tracking tracking,
    KeyspaceEvents events,
    BlockingKeys blockingKeys) {

  /**
   * Runs after each request, after each step of expiry or eviction, and where WATCH and EXEC must
   * see an expiry. It may write to the store, so no entry may be in use.
   */
  public void commit() {
    if (!changes.isEmpty()) {
      apply();
    }
  }

  private void apply() {
    try {
      if (!changes.hasReaders()) {
        log.append(changes.effects());
        return;
      }
      // Rules and feeds add changes of their own, so they come before all that only reads them.
      rules.apply(changes);
      feeds.deliver(changes);
      log.append(changes.effects());
      ownDeadlines.track(changes);
      refreshes.noteWrites(changes);
      leases.endWritten(changes);
      unlinker.spareWritten(changes);
      dropper.spareWritten(changes);
      watches.invalidate(changes);
      tracking.invalidate(changes);
      events.publish(changes);
      blockingKeys.markReady(changes);
    } finally {
      changes.clear();
    }
  }

  /** Whether any step of a commit but the log would look at a change. */
  boolean hasReaders() {
    return rules.readsChanges()
        || feeds.readsChanges()
        || ownDeadlines.readsChanges()
        || refreshes.readsChanges()
        || leases.readsChanges()
        || unlinker.readsChanges()
        || dropper.readsChanges()
        || watches.readsChanges()
        || tracking.readsChanges()
        || events.readsChanges()
        || blockingKeys.readsChanges();
  }

  /** Tells everyone, outside any command, that any key may have come or gone. */
  void invalidateAllKeys() {
    changes.addDatabaseWide(anyDatabase -> true);
    commit();
  }
}
