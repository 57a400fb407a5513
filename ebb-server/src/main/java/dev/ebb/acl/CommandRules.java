package dev.ebb.acl;

import dev.ebb.store.bytes.Bytes;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** The commands that a selector allows, and the rules that say so. */
final class CommandRules {
  private final Vocabulary vocabulary;
  private final BitSet allowed = new BitSet();

  /** For commands that are allowed only as in {@code +select|0}. */
  private final Map<Integer, Set<String>> firstArguments = new HashMap<>();

  /** Whether each name was allowed, in order, without the rules that a later one has undone. */
  private final Map<String, Boolean> rules = new LinkedHashMap<>(Map.of("@all", false));

  CommandRules(Vocabulary vocabulary) {
    this.vocabulary = vocabulary;
  }

  CommandRules copy() {
    var copy = new CommandRules(vocabulary);
    copy.allowed.or(allowed);
    firstArguments.forEach(
        (number, words) -> copy.firstArguments.put(number, new HashSet<>(words)));
    copy.rules.putAll(rules);
    return copy;
  }

  void apply(boolean allow, String typedName) throws AclException {
    String name = typedName.toLowerCase(Locale.ROOT);
    BitSet commands = vocabulary.find(name);
    if (commands != null) {
      commands.stream()
          .forEach(
              number -> {
                allowed.set(number, allow);
                firstArguments.remove(number);
              });
    } else if (allow && name.contains("|") && !name.startsWith("@")) {
      allowFirstArgument(name);
    } else {
      throw unknownName();
    }
    rules.keySet().removeIf(old -> name.equals("@all") || (old + "|").startsWith(name + "|"));
    rules.put(name, allow);
  }

  private void allowFirstArgument(String name) throws AclException {
    String command = name.substring(0, name.lastIndexOf('|'));
    String argument = name.substring(command.length() + 1);
    BitSet commands = vocabulary.find(command);
    if (commands == null) {
      throw unknownName();
    }
    if (command.contains("|")) {
      throw new AclException("Allowing first-arg of a subcommand is not supported");
    }
    if (argument.isEmpty()) {
      throw AclException.syntax();
    }
    if (commands.cardinality() != 1) {
      throw unknownName();
    }
    firstArguments.computeIfAbsent(commands.nextSetBit(0), none -> new HashSet<>()).add(argument);
  }

  private static AclException unknownName() {
    return new AclException("Unknown command or category name in ACL");
  }

  boolean allows(int number) {
    return allowed.get(number);
  }

  boolean allowsWith(int number, Bytes firstArgument) {
    Set<String> words = firstArguments.get(number);
    return words != null
        && words.stream()
            .anyMatch(
                word ->
                    word.length() == firstArgument.length()
                        && word.equalsIgnoreCase(firstArgument.toLatin1()));
  }

  boolean allowsAll() {
    return allowed.cardinality() == vocabulary.size();
  }

  String describe() {
    return String.join(
        " ",
        rules.entrySet().stream()
            .map(rule -> (rule.getValue() ? "+" : "-") + rule.getKey())
            .toList());
  }
}
