package dev.ebb.rules;

import dev.ebb.config.KeyRule;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.text.GlobSet;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One list of rules, and the answer to which of them a key meets. */
public final class RuleBook {
  private final List<KeyRule> rules;
  private final List<String> streams;

  /** The feeds' streams come first, so that they meet no rule. */
  private final GlobSet patterns;

  // A command reports several changes to one key in a row, so the last match is cached.
  private long lastHash;
  private int lastMatch = GlobSet.NONE;

  RuleBook(List<KeyRule> rules) {
    this.rules = rules;
    this.streams =
        rules.stream()
            .map(KeyRule::feed)
            .filter(Objects::nonNull)
            .map(KeyRule.Feed::stream)
            .distinct()
            .toList();
    this.patterns =
        new GlobSet(
            Stream.concat(streams.stream().map(GlobSet::literal), rules.stream().map(KeyRule::glob))
                .toList());
  }

  public List<KeyRule> rules() {
    return rules;
  }

  /** The names of the feeds' streams. */
  List<String> streams() {
    return streams;
  }

  public @Nullable KeyRule ruleOf(Bytes key) {
    return ruleAt(patterns.firstMatch(key));
  }

  @Nullable KeyRule ruleOf(Entry entry) {
    return ruleAt(matchOf(entry));
  }

  boolean isFeed(Entry entry) {
    return isFeedAt(matchOf(entry));
  }

  boolean forbidsEvicting(Bytes key) {
    return forbidsEvictingAt(patterns.firstMatch(key));
  }

  boolean forbidsEvicting(Entry entry) {
    return forbidsEvictingAt(matchOf(entry));
  }

  private int matchOf(Entry entry) {
    if (entry.keyHash() != lastHash) {
      lastHash = entry.keyHash();
      lastMatch = patterns.firstMatch(entry.key());
    }
    return lastMatch;
  }

  private @Nullable KeyRule ruleAt(int match) {
    return match < streams.size() ? null : rules.get(match - streams.size());
  }

  private boolean isFeedAt(int match) {
    return match != GlobSet.NONE && match < streams.size();
  }

  private boolean forbidsEvictingAt(int match) {
    KeyRule rule = ruleAt(match);
    return rule == null ? isFeedAt(match) : rule.noEvict();
  }
}
