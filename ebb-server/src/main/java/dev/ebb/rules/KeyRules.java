package dev.ebb.rules;

import dev.ebb.config.Config;
import dev.ebb.config.KeyDirectives;
import dev.ebb.config.KeyRule;
import dev.ebb.effect.EffectLog;
import dev.ebb.pubsub.KeyEvent;
import dev.ebb.resp.Request;
import dev.ebb.stats.Statistics;
import dev.ebb.store.Store;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.keyspace.RemovalListener;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.time.Time;
import java.util.List;
import java.util.function.Consumer;

/**
 * Applies the key rules whenever a command uses or changes a key, or the store removes one. Without
 * rules, each hook is one test of a flag. A replica and a replayed log get what the rules did as
 * plain commands, so there they do nothing.
 */
public final class KeyRules {
  private final Config config;
  private final Store store;
  private final Keyspace keyspace;
  private final DeadlineRules deadlines;
  private final Feeds feeds;

  private RuleBook book = new RuleBook(List.of());
  private boolean active;
  private boolean anySlides;
  private boolean anyForbidEviction;
  private boolean feedsResized;

  /** {@code tellAppended} is called for each entry that is added to a feed's stream. */
  public KeyRules(
      Config config,
      Time time,
      Store store,
      Chunks buffers,
      EffectLog effects,
      Statistics statistics,
      Consumer<Entry> tellAppended) {
    this.config = config;
    this.store = store;
    this.keyspace = store.keyspace();
    this.deadlines = new DeadlineRules(keyspace, time, effects);
    this.feeds = new Feeds(store, time, buffers, effects, statistics, tellAppended);
    adopt();
    config.onChange(this::adopt, KeyDirectives.KEY_RULE);
  }

  private void adopt() {
    List<KeyRule> rules = config.get(KeyDirectives.KEY_RULE);
    book = new RuleBook(rules);
    active = !rules.isEmpty();
    anySlides = rules.stream().anyMatch(rule -> rule.slidingMillis() > 0);
    anyForbidEviction = rules.stream().anyMatch(rule -> rule.noEvict() || rule.feed() != null);
    keyspace.noEvictFilter().cover(anyForbidEviction ? book::forbidsEvicting : null);
    feedsResized = true;
    if (!active) {
      store.budget().exempt(0);
    }
  }

  public RuleBook book() {
    return book;
  }

  /** The running command has worked out a deadline for its keys, from a TTL if relative. */
  public void stated(long deadline, boolean relative) {
    deadlines.stated(deadline, relative);
  }

  /** A command uses a key that exists. */
  public void accessed(Entry entry) {
    if (anySlides && !keyspace.keepsLapsed()) {
      KeyRule rule = book.ruleOf(entry);
      if (rule != null) {
        deadlines.accessed(entry, rule);
      }
    }
  }

  /**
   * The deadline that the rules will leave a key with that is about to be replaced with this one. A
   * command need not ask, but if it does, its record is written and filed once and not twice.
   */
  public long foresee(Entry entry, long deadline) {
    KeyRule rule = active && decidesHere() ? book.ruleOf(entry) : null;
    return rule == null ? deadline : deadlines.foresee(entry, rule, deadline);
  }

  /** A command has changed a key. */
  public void changed(Entry entry, KeyEvent event, boolean wasAbsent) {
    if (active) {
      applyTo(entry, event, wasAbsent);
    }
  }

  private void applyTo(Entry entry, KeyEvent event, boolean wasAbsent) {
    KeyRule rule = book.ruleOf(entry);
    if (anyForbidEviction) {
      feedsResized |= book.isFeed(entry);
      if (entry.exists() && !book.forbidsEvicting(entry)) {
        keyspace.noEvictFilter().noteExposed(entry);
      }
    }
    if (rule != null && entry.exists() && decidesHere()) {
      deadlines.changed(entry, rule, event, wasAbsent);
    }
  }

  private boolean decidesHere() {
    return !keyspace.isReplaying() && !keyspace.follows();
  }

  /** Whole databases have come or gone. */
  public void changedWhole() {
    feedsResized = true;
    keyspace.noEvictFilter().forget();
  }

  /** The store is about to remove a key. */
  public void leaving(Entry entry, RemovalListener.Cause cause) {
    if (anyForbidEviction && cause != RemovalListener.Cause.FIELDS_EXPIRED) {
      feedsResized |= book.isFeed(entry);
      KeyRule rule = book.ruleOf(entry);
      if (rule != null && rule.feed() != null && decidesHere()) {
        feeds.take(entry, rule.feed(), cause == RemovalListener.Cause.EVICTED);
      }
    }
  }

  /** A command's handler has ended, and its effect is not logged yet. */
  public void endCommand(int database, Request request, boolean succeeded) {
    if (active) {
      deadlines.apply(database, request, succeeded);
    }
  }

  /**
   * Completes the removals so far. It has to run between any of them and the next command or
   * snapshot, at a point where no entry is in use.
   */
  public void deliverFeeds() {
    if (active && (feeds.deliver() || feedsResized)) {
      // Were the streams counted, each eviction would make room only for its own entry.
      store.budget().exempt(feeds.bytesOf(book.streams()));
      // A file brings its streams without telling of changes.
      feedsResized = keyspace.isReplaying();
    }
  }
}
