package dev.ebb.rules;

import static dev.ebb.store.keyspace.Entry.NO_DEADLINE;

import dev.ebb.config.KeyRule;
import dev.ebb.effect.EffectLog;
import dev.ebb.pubsub.KeyEvent;
import dev.ebb.resp.Request;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.time.Time;
import java.util.ArrayList;
import java.util.List;

/**
 * Applies {@code default-ttl}, {@code max-ttl}, {@code jitter} and {@code sliding}. While a command
 * runs it only notes keys, because a new deadline can move a record that the command is reading.
 */
final class DeadlineRules {
  // What has happened to a key in the running command.
  private static final int ACCESSED = 1;
  private static final int CHANGED = 1 << 1;
  private static final int CREATED = 1 << 2;
  private static final int GIVEN_TTL = 1 << 3;
  private static final int FORESEEN = 1 << 4;

  private static final int REUSED_NOTES = 1024;
  private static final int SLIDING_STEPS = 100;

  private static final class Note {
    Database database;
    KeyRule rule;
    long hash;
    int happened;

    Note(Database database, KeyRule rule) {
      this.database = database;
      this.rule = rule;
    }
  }

  private final Time time;

  private final EffectLog effects;
  private final Entry noted;
  private final List<Note> notes = new ArrayList<>();
  private int count;
  private long relativeDeadline = NO_DEADLINE;

  DeadlineRules(Keyspace keyspace, Time time, EffectLog effects) {
    this.time = time;

    this.effects = effects;
    this.noted = keyspace.newEntry();
  }

  void stated(long deadline, boolean relative) {
    relativeDeadline = relative ? deadline : NO_DEADLINE;
  }

  void accessed(Entry entry, KeyRule rule) {
    if (slides(rule, entry.deadline())) {
      note(entry, rule, ACCESSED);
    }
  }

  void changed(Entry entry, KeyRule rule, KeyEvent event, boolean wasAbsent) {
    long deadline = entry.deadline();
    boolean created = wasAbsent || event == KeyEvent.NEW || event == KeyEvent.OVERWRITTEN;
    boolean timed = event == KeyEvent.EXPIRE || event == KeyEvent.RESTORE;
    if (timed) {
      cancelSliding(entry);
    }
    if (created && deadline == NO_DEADLINE && rule.defaultTtlMillis() > 0) {
      note(entry, rule, CHANGED | CREATED);
    } else if (timed && rule.jitterPercent() > 0 && isRelative(deadline)) {
      note(entry, rule, CHANGED | GIVEN_TTL);
    } else if (capped(rule, deadline) != deadline) {
      note(entry, rule, CHANGED);
    }
  }

  long foresee(Entry entry, KeyRule rule, long asked) {
    int created = rule.defaultTtlMillis() > 0 ? CREATED : 0;
    long deadline = deadlineAfter(rule, entry.keyHash(), asked, CHANGED | GIVEN_TTL | created);
    if (deadline != asked) {
      cancelSliding(entry);
      if (effects.isRead()) {
        note(entry, rule, FORESEEN);
      }
    }
    return deadline;
  }

  /** A deadline that has just been set must not slide away at once. */
  private void cancelSliding(Entry entry) {
    if (isLastNoted(entry)) {
      notes.get(count - 1).happened &= ~ACCESSED;
    }
  }

  private boolean isRelative(long deadline) {
    return deadline == relativeDeadline && deadline > time.nowMillis();
  }

  private boolean isLastNoted(Entry entry) {
    return count > 0
        && notes.get(count - 1).hash == entry.keyHash()
        && notes.get(count - 1).database == entry.database();
  }

  private void note(Entry entry, KeyRule rule, int happened) {
    if (isLastNoted(entry)) {
      notes.get(count - 1).happened |= happened;
      return;
    }
    if (count == notes.size()) {
      notes.add(new Note(entry.database(), rule));
    }
    Note note = notes.get(count++);
    note.database = entry.database();
    note.rule = rule;
    note.hash = entry.keyHash();
    note.happened = happened;
  }

  /** Moves the deadlines of the noted keys, and logs that after the effect of the request. */
  void apply(int database, Request request, boolean succeeded) {
    int noteCount = count;
    count = 0;
    for (int i = 0; i < noteCount; i++) {
      Note note = notes.get(i);
      Entry entry = note.database.lookUpAgain(note.hash, noted);
      int happened = succeeded ? note.happened : note.happened & ~ACCESSED;
      long deadline = deadlineAfter(note.rule, note.hash, entry.deadline(), happened);
      if (entry.exists() && (deadline != entry.deadline() || (happened & FORESEEN) != 0)) {
        effects.logCommandFirst(database, request);
        entry.setDeadline(deadline);
        effects.movedDeadline(note.database.number(), entry.storedKey(), deadline);
      }
    }
    relativeDeadline = NO_DEADLINE;
    if (noteCount > REUSED_NOTES) {
      notes.subList(REUSED_NOTES, noteCount).clear();
    }
  }

  private long deadlineAfter(KeyRule rule, long keyHash, long before, int happened) {
    long deadline = before;
    if ((happened & CREATED) != 0 && deadline == NO_DEADLINE) {
      deadline = jittered(rule, keyHash, time.nowMillis() + rule.defaultTtlMillis());
    } else if ((happened & GIVEN_TTL) != 0 && isRelative(deadline)) {
      deadline = jittered(rule, keyHash, deadline);
    } else if ((happened & ACCESSED) != 0 && slides(rule, deadline)) {
      deadline = time.nowMillis() + rule.slidingMillis();
    }
    return (happened & CHANGED) != 0 ? capped(rule, deadline) : deadline;
  }

  /**
   * It draws from the room below {@code max-ttl}, where cutting off would bunch keys again. The
   * key's secret hash is the draw, so a refresh never moves a deadline nearer, which would cost the
   * wheel an entry.
   */
  private long jittered(KeyRule rule, long keyHash, long deadline) {
    long ttl = deadline - time.nowMillis();
    long share = ttl / 100 * rule.jitterPercent() + ttl % 100 * rule.jitterPercent() / 100;
    long most = Math.min(share, capped(rule, Long.MAX_VALUE - 1) - deadline);
    double draw = Integer.toUnsignedLong((int) keyHash) * 0x1p-32;
    return most > 0 ? deadline + Math.min(most, (long) (draw * (double) (most + 1))) : deadline;
  }

  private long capped(KeyRule rule, long deadline) {
    if (rule.maxTtlMillis() == 0) {
      return deadline;
    }
    long latest = time.nowMillis() + rule.maxTtlMillis();
    return deadline == NO_DEADLINE ? latest : Math.min(deadline, latest);
  }

  private boolean slides(KeyRule rule, long deadline) {
    long period = rule.slidingMillis();
    long leastGain = (period + SLIDING_STEPS - 1) / SLIDING_STEPS;
    return period > 0
        && deadline != NO_DEADLINE
        && time.nowMillis() + period - deadline >= leastGain;
  }
}
