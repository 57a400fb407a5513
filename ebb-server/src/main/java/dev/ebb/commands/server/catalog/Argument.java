package dev.ebb.commands.server.catalog;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * One part of a command's syntax, as COMMAND DOCS describes it.
 *
 * @param token the word that introduces it, or nothing
 * @param parts the members of a block, or the choices
 */
record Argument(
    Type type,
    String name,
    String token,
    boolean optional,
    boolean multiple,
    List<Argument> parts) {
  /** What an argument consists of. */
  enum Type {
    VALUE,
    TOKEN,
    BLOCK,
    CHOICE
  }

  /** A word in upper case is typed as it stands; any other stands for a value. */
  static Argument ofWord(String word) {
    String name = word.toLowerCase(Locale.ROOT);
    return name.equals(word)
        ? new Argument(Type.VALUE, name, "", false, false, List.of())
        : new Argument(Type.TOKEN, name, word, false, false, List.of());
  }

  /** A block or a choice, unless there is only one part. */
  static Argument grouping(Type type, List<Argument> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    String name =
        parts.stream()
            .map(Argument::name)
            .collect(Collectors.joining(type == Type.CHOICE ? "-or-" : "-"));
    return new Argument(type, name, "", false, false, List.copyOf(parts));
  }

  Argument occurring(boolean optional, boolean multiple) {
    return new Argument(type, name, token, optional, multiple, parts);
  }

  Argument after(String token) {
    return new Argument(type, name, token, optional, multiple, parts);
  }
}
