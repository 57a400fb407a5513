package dev.ebb.acl;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** All that is said of one user. It never changes: more rules make another. */
public final class UserRules {
  private static final Pattern BLANKS = Pattern.compile("[\\s\\x00]+");

  private final Vocabulary vocabulary;
  private final Passwords passwords;
  private final List<Selector> selectors = new ArrayList<>();
  private boolean enabled;
  private boolean skipsSanitizing;

  /** Whether a new selector starts with every channel, as the rules being applied have it. */
  private final boolean openChannels;

  private UserRules(Vocabulary vocabulary, Passwords passwords, boolean openChannels) {
    this.vocabulary = vocabulary;
    this.passwords = passwords;
    this.openChannels = openChannels;
  }

  /** The rules of a new user, who is off and may run nothing. */
  static UserRules none(Vocabulary vocabulary, boolean openChannels) {
    var rules = new UserRules(vocabulary, new Passwords(), openChannels);
    rules.reset();
    return rules;
  }

  /** These rules and then more. A selector may be spread over several words. */
  UserRules plus(List<String> words, boolean openChannels) throws AclException {
    var next = new UserRules(vocabulary, passwords.copy(), openChannels);
    selectors.forEach(selector -> next.selectors.add(selector.copy()));
    next.enabled = enabled;
    next.skipsSanitizing = skipsSanitizing;
    for (int start = 0; start < words.size(); ) {
      int end = endOfRule(words, start);
      String rule = String.join(" ", words.subList(start, end));
      try {
        next.apply(rule);
      } catch (AclException fault) {
        throw new AclException(
            "Error in ACL SETUSER modifier '" + shown(rule, start) + "': " + fault.reason());
      }
      start = end;
    }
    return next;
  }

  private static int endOfRule(List<String> words, int start) throws AclException {
    if (!words.get(start).startsWith("(")) {
      return start + 1;
    }
    for (int i = start; i < words.size(); i++) {
      if (words.get(i).endsWith(")")) {
        return i + 1;
      }
    }
    throw new AclException(
        "Unmatched parenthesis in acl selector starting at '"
            + shown(words.get(start), start)
            + "'.");
  }

  /** What is not plainly about commands, keys or channels may be a password, so it is numbered. */
  private static String shown(String rule, int index) {
    return wordsOf(rule).stream().allMatch(word -> word.matches("(?s)[()]|\\(?[-+~%&].*"))
        ? rule
        : "(rule " + (index + 1) + ")";
  }

  static List<String> wordsOf(String text) {
    return BLANKS.splitAsStream(text).filter(word -> !word.isEmpty()).toList();
  }

  /** Whether it would come back whole from a file of users. */
  static boolean isOneWord(String text) {
    return !BLANKS.matcher(text).find();
  }

  private void apply(String rule) throws AclException {
    switch (rule.toLowerCase(Locale.ROOT)) {
      case "" -> {}
      case "on" -> enabled = true;
      case "off" -> enabled = false;
      case "nopass" -> passwords.reset(true);
      case "resetpass" -> passwords.reset(false);
      case "sanitize-payload" -> skipsSanitizing = false;
      case "skip-sanitize-payload" -> skipsSanitizing = true;
      case "clearselectors" -> selectors.subList(1, selectors.size()).clear();
      case "reset" -> reset();
      default -> {
        String rest = rule.substring(1);
        switch (rule.charAt(0)) {
          case '>' -> passwords.add(Passwords.hashOf(rest));
          case '<' -> passwords.remove(Passwords.hashOf(rest));
          case '#' -> passwords.add(Passwords.checkedHash(rest));
          case '!' -> passwords.remove(Passwords.checkedHash(rest));
          case '(' -> addSelector(wordsOf(rest.substring(0, rest.length() - 1)));
          default -> selectors.get(0).apply(rule);
        }
      }
    }
  }

  private void reset() {
    enabled = false;
    skipsSanitizing = false;
    passwords.reset(false);
    selectors.clear();
    selectors.add(newSelector());
  }

  private Selector newSelector() {
    return new Selector(new CommandRules(vocabulary), openChannels);
  }

  private void addSelector(List<String> rules) throws AclException {
    Selector selector = newSelector();
    for (String rule : rules) {
      // Read back from a file, the selector would end there.
      if (rule.endsWith(")")) {
        throw AclException.syntax();
      }
      selector.apply(rule);
    }
    selectors.add(selector);
  }

  /** The user's own rules, then those in parentheses. Only to be read. */
  public List<Selector> selectors() {
    return selectors;
  }

  public boolean isEnabled() {
    return enabled;
  }

  public boolean needsNoPassword() {
    return passwords.acceptsAny();
  }

  boolean acceptsHash(String hash) {
    return passwords.accepts(hash) && enabled;
  }

  public List<String> passwordHashes() {
    return passwords.hashes();
  }

  public List<String> flags() {
    String state = enabled ? "on" : "off";
    String sanitizing = skipsSanitizing ? "skip-sanitize-payload" : "sanitize-payload";
    return needsNoPassword() ? List.of(state, "nopass", sanitizing) : List.of(state, sanitizing);
  }

  /** Words that give a new user these rules. */
  String describe() {
    List<String> parts = new ArrayList<>(flags());
    passwords.hashes().forEach(hash -> parts.add("#" + hash));
    Stream.concat(
            Stream.of(selectors.get(0).describe()),
            selectors.stream().skip(1).map(selector -> "(" + selector.describe() + ")"))
        .forEach(parts::add);
    return String.join(" ", parts);
  }
}
