package dev.ebb.rules;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.config.KeyRule;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.time.Time;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * Applies {@code refresh}: near the end of a key's life one reader is told that it is missing, and
 * so computes it anew while the others still get it.
 */
public final class Refreshes {
  /** If no write follows, another reader is chosen after this part of the rule's time. */
  private static final int TRIES = 4;

  /** Beyond this many keys that await their write, readers just get the value. */
  private static final int MAX_PENDING = 16_384;

  /** No reader of a key that has this deadline is chosen before {@code untilMillis}. */
  private record Pending(long deadline, long untilMillis) {}

  private record Key(int database, long hash) {}

  private final RuleBook book;
  private final Time time;
  private final Map<Key, Pending> pending = new LinkedHashMap<>();

  public Refreshes(RuleBook book, Time time) {
    this.book = book;
    this.time = time;
  }

  public boolean areWanted() {
    return book.anyRefreshes();
  }

  /** Whether this read of a key that exists is the one to be answered as a miss. */
  public boolean choose(Entry entry) {
    KeyRule rule = entry.deadline() == Entry.NO_DEADLINE ? null : book.ruleOf(entry);
    long now = time.nowMillis();
    if (rule == null || !isInLastPart(rule, entry.deadline())) {
      return false;
    }
    Key key = new Key(entry.database().number(), entry.keyHash());
    Pending earlier = pending.get(key);
    if (earlier == null ? !makeRoom() : now < earlier.untilMillis()) {
      return false;
    }
    pending.put(
        key, new Pending(entry.deadline(), now + Math.max(1, rule.refreshMillis() / TRIES)));
    return true;
  }

  private boolean isInLastPart(KeyRule rule, long deadline) {
    return rule.refreshMillis() > 0
        && deadline != Entry.NO_DEADLINE
        && deadline - time.nowMillis() <= rule.refreshMillis();
  }

  /** Looks at the two oldest for each new one, so that those whose keys are gone cannot pile up. */
  private boolean makeRoom() {
    for (int i = 0; i < 2 && !pending.isEmpty(); i++) {
      Key oldest = pending.keySet().iterator().next();
      Pending state = Objects.requireNonNull(pending.remove(oldest));
      if (time.nowMillis() <= state.deadline()) {
        pending.put(oldest, state);
      }
    }
    return pending.size() < MAX_PENDING;
  }

  public boolean readsChanges() {
    return !pending.isEmpty();
  }

  /** Notes the writes that have followed. */
  public void noteWrites(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    if (!areWanted()) {
      pending.clear();
      return;
    }
    boolean isWritten = false;
    for (Change change = changes.first(); change != null; change = changes.next()) {
      isWritten |= change.event().invalidatesReaders();
      if (change.isLastOfKey() && isWritten) {
        noteWrite(change);
        isWritten = false;
      }
    }
  }

  /**
   * A key that is written with no more to live than the rule's time would be missed by every
   * reader. It is left alone for half of its life, or for all if the write has kept its deadline.
   */
  private void noteWrite(Change change) {
    Key key = new Key(change.database(), change.keyHash());
    Pending earlier = pending.remove(key);
    KeyRule rule = earlier == null || change.type() == null ? null : book.ruleOf(change);
    long deadline = change.deadline();
    if (earlier != null && rule != null && isInLastPart(rule, deadline)) {
      long until =
          deadline == earlier.deadline() ? deadline + 1 : (time.nowMillis() + deadline) / 2;
      pending.put(key, new Pending(deadline, until));
    }
  }
}
