package dev.ebb.insight;

import dev.ebb.config.KeyRule;
import dev.ebb.rules.RuleBook;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.text.Words;
import java.util.LinkedHashMap;
import java.util.Map;

/** All that is known of why a key is as it is. */
public final class Explanation {
  private Explanation() {}

  /** Named facts about a key that has been looked up, each a number or a byte string. */
  public static Map<String, Object> of(Entry entry, RemovalHistory history, RuleBook book) {
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("state", stateOf(entry));
    if (entry.exists()) {
      facts.put("deadline", entry.deadline());
    }
    KeyRule rule = book.ruleOf(entry.key());
    if (rule != null) {
      facts.put("rule", rule.text());
    }
    // A lapsed key that waits for its removal must not be explained by an earlier one.
    Removal removal = entry.isHidden() ? null : history.lastOf(entry);
    if (removal != null) {
      add(removal, facts);
    } else if (!entry.exists()) {
      facts.put("reason", entry.isHidden() ? "expired" : "unknown");
    }
    facts.put("history-since", history.sinceMillis());
    return facts;
  }

  private static String stateOf(Entry entry) {
    if (entry.exists()) {
      return "live";
    }
    return entry.isHidden() ? "lapsed" : "absent";
  }

  private static void add(Removal removal, Map<String, Object> facts) {
    facts.put("reason", Words.of(removal.reason()));
    facts.put("at", removal.atMillis());
    if (removal.means() != null) {
      facts.put(removal.reason() == Removal.Reason.EVICTED ? "policy" : "command", removal.means());
    }
    Removal.Author author = removal.author();
    if (author != null) {
      facts.put("client-id", author.id());
      if (!author.address().isEmpty()) {
        facts.put("client-addr", author.address());
      }
      if (!author.name().isEmpty()) {
        facts.put("client-name", author.name());
      }
    }
  }
}
