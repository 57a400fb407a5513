package dev.ebb.rules;

import static dev.ebb.store.keyspace.Entry.NO_DEADLINE;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.config.Config;
import dev.ebb.config.KeyDirectives;
import dev.ebb.config.KeyRule;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.time.Time;
import java.util.function.Consumer;

/**
 * Applies {@code default-ttl}, {@code max-ttl}, {@code jitter}, {@code sliding} and {@code
 * no-evict} to the keys that a command has used or changed. A replica and a replayed log get the
 * new deadlines as plain commands, so rules move no deadline there.
 */
public final class KeyRules {
  // What a command has done to a key.
  private static final int USED = 1;
  private static final int CHANGED = 1 << 1;
  private static final int CREATED = 1 << 2;
  private static final int GIVEN_TTL = 1 << 3;
  private static final int DEADLINE_BY_RULE = 1 << 4;

  private static final int SLIDING_STEPS = 100;

  private final RuleBook book;
  private final Keyspace keyspace;
  private final Time time;
  private final Consumer<Entry> onNewDeadline;
  private final Entry found;

  public KeyRules(
      Config config, RuleBook book, Keyspace keyspace, Time time, Consumer<Entry> onNewDeadline) {
    this.onNewDeadline = onNewDeadline;
    this.book = book;
    this.keyspace = keyspace;
    this.time = time;
    this.found = keyspace.newEntry();
    protectKeys();
    config.onChange(this::protectKeys, KeyDirectives.KEY_RULE);
  }

  private void protectKeys() {
    keyspace.noEvictFilter().cover(book.forbidsAnyEviction() ? book::forbidsEvicting : null);
  }

  /** Whether a use of a key that exists would move its deadline. */
  public boolean wouldSlide(Entry entry) {
    KeyRule rule = book.anySlides() && !keyspace.keepsLapsed() ? book.ruleOf(entry) : null;
    return rule != null && slides(rule, entry.deadline());
  }

  /**
   * The deadline that the rules give a key that is written with {@code deadline}. SET asks ahead,
   * so that it writes the record and files the timer once and not twice.
   *
   * @param isTtl whether the client has stated the deadline as a time to live
   */
  public long deadlineFor(Entry entry, long deadline, boolean isTtl) {
    KeyRule rule = book.isEmpty() || !keyspace.isPrimary() ? null : book.ruleOf(entry);
    int happened = CHANGED | CREATED | (isTtl ? GIVEN_TTL : 0);
    return rule == null ? deadline : deadlineAfter(rule, entry.keyHash(), deadline, happened);
  }

  public boolean readsChanges() {
    return !book.isEmpty();
  }

  /** Moves deadlines, and adds a PEXPIREAT for each to the effects. */
  public void apply(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    if (changes.changedDatabases() != null) {
      keyspace.noEvictFilter().forget();
    }
    int happened = 0;
    for (Change change = changes.first(); change != null; change = changes.next()) {
      happened = merge(happened, change);
      if (change.isLastOfKey()) {
        applyToKey(change, changes.hasCommandFailed() ? happened & ~USED : happened, changes);
        happened = 0;
      }
    }
  }

  /** A deadline that has just been set must not slide away at once, so it cancels a use. */
  private static int merge(int happened, Change change) {
    return switch (change.event()) {
      case USED -> happened | USED;
      case TTL_GIVEN -> happened | GIVEN_TTL;
      case DEADLINE_BY_RULE -> (happened & ~USED) | DEADLINE_BY_RULE;
      case KEYMISS, ELEMENT, HEXPIRED, SEXPIRED, RECODED -> happened;
      case NEW, OVERWRITTEN -> happened | CHANGED | CREATED;
      case EXPIRE, RESTORE -> (happened & ~USED) | CHANGED;
      default -> happened | CHANGED;
    };
  }

  private void applyToKey(Change last, int happened, ChangeSet changes) {
    if (happened == 0 || last.type() == null) {
      return;
    }
    if ((happened & CHANGED) != 0 && book.forbidsAnyEviction() && !book.forbidsEvicting(last)) {
      keyspace.noEvictFilter().noteExposed(keyspace.database(last.database()), last.keyHash());
    }
    KeyRule rule = keyspace.isPrimary() && !changes.areDeadlinesFinal() ? book.ruleOf(last) : null;
    if (rule == null) {
      return;
    }
    long hash = last.keyHash();
    boolean mustLog = (happened & DEADLINE_BY_RULE) != 0 && changes.effects().areLogged();
    if (mustLog || deadlineAfter(rule, hash, last.deadline(), happened) != last.deadline()) {
      // A later change of the same command may have given the key another deadline.
      Entry entry = keyspace.database(last.database()).lookUpAgain(hash, found);
      int valid = entry.deadline() == last.deadline() ? happened : happened & ~USED;
      long deadline = deadlineAfter(rule, hash, entry.deadline(), valid);
      if (entry.exists() && (mustLog || deadline != entry.deadline())) {
        entry.setDeadline(deadline);
        onNewDeadline.accept(entry);
        changes
            .effects()
            .beginWithPrevious(last.database())
            .add("PEXPIREAT")
            .add(last.key())
            .add(deadline);
      }
    }
  }

  private long deadlineAfter(KeyRule rule, long keyHash, long before, int happened) {
    long deadline = before;
    if ((happened & CREATED) != 0 && deadline == NO_DEADLINE && rule.defaultTtlMillis() > 0) {
      deadline = jittered(rule, keyHash, time.nowMillis() + rule.defaultTtlMillis());
    } else if ((happened & GIVEN_TTL) != 0 && deadline > time.nowMillis()) {
      deadline = jittered(rule, keyHash, deadline);
    } else if ((happened & USED) != 0 && slides(rule, deadline)) {
      deadline = time.nowMillis() + rule.slidingMillis();
    }
    return (happened & CHANGED) != 0 ? capped(rule, deadline) : deadline;
  }

  /**
   * Jitter is limited to the room below {@code max-ttl}, since a cut there would bunch keys again.
   * It comes from the key's hash, so refreshing a TTL never moves the deadline earlier, which would
   * cost a new timer.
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
