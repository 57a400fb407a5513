package dev.ebb.commands.server.catalog;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Parses the syntax of a declaration.
 *
 * <pre>
 * choice   = sequence { "|" sequence }
 * sequence = { WORD | word | "[" choice "]" | "&lt;" choice "&gt;" } [ "..." ]
 * </pre>
 */
final class Syntax {
  private static final Pattern SYMBOL = Pattern.compile("[\\[\\]<>|]|[^\\[\\]<>| ]+");
  private static final Set<String> ENDS_SEQUENCE = Set.of("|", "]", ">", "...");

  private final String text;
  private final Deque<String> symbols = new ArrayDeque<>();

  private Syntax(String text) {
    this.text = text;
    SYMBOL.matcher(text).results().forEach(symbol -> symbols.add(symbol.group()));
  }

  static List<Argument> parse(String text) {
    if (text.isEmpty()) {
      return List.of();
    }
    Syntax syntax = new Syntax(text);
    Argument whole = syntax.choice();
    syntax.check(syntax.symbols.isEmpty());
    boolean plainBlock =
        whole.type() == Argument.Type.BLOCK && !whole.optional() && !whole.multiple();
    return plainBlock ? whole.parts() : List.of(whole);
  }

  private Argument choice() {
    List<Argument> choices = new ArrayList<>();
    do {
      choices.add(sequence());
    } while (take("|"));
    return Argument.grouping(Argument.Type.CHOICE, choices);
  }

  private Argument sequence() {
    List<Argument> parts = new ArrayList<>();
    while (!symbols.isEmpty() && !ENDS_SEQUENCE.contains(symbols.peek())) {
      if (take("[")) {
        Argument inner = closedBy("]");
        addOptional(parts, inner.occurring(true, inner.multiple()));
      } else {
        parts.add(take("<") ? closedBy(">") : Argument.ofWord(symbols.remove()));
      }
    }
    check(!parts.isEmpty());
    Argument sequence = Argument.grouping(Argument.Type.BLOCK, withTokensAttached(parts));
    return take("...") ? sequence.occurring(false, true) : sequence;
  }

  /** {@code key value [key value ...]} is one argument that occurs at least once. */
  private static void addOptional(List<Argument> parts, Argument optional) {
    List<Argument> once =
        optional.type() == Argument.Type.BLOCK
            ? optional.parts()
            : List.of(optional.occurring(false, false));
    List<Argument> before = parts.subList(Math.max(0, parts.size() - once.size()), parts.size());
    if (optional.multiple() && before.equals(once)) {
      before.clear();
      parts.add(optional.occurring(false, true));
    } else {
      parts.add(optional);
    }
  }

  /** {@code EX seconds} is one argument with a token. */
  private static List<Argument> withTokensAttached(List<Argument> parts) {
    Deque<Argument> joined = new ArrayDeque<>();
    for (Argument part : parts) {
      Argument last = joined.peekLast();
      boolean followsToken = last != null && last.type() == Argument.Type.TOKEN && !last.optional();
      boolean takesToken = part.token().isEmpty() && !part.optional();
      joined.add(followsToken && takesToken ? part.after(joined.removeLast().token()) : part);
    }
    return List.copyOf(joined);
  }

  private Argument closedBy(String bracket) {
    Argument inner = choice();
    check(take(bracket));
    return inner;
  }

  private boolean take(String symbol) {
    return symbol.equals(symbols.peek()) && symbols.remove(symbol);
  }

  private void check(boolean wellFormed) {
    if (!wellFormed) {
      throw new IllegalArgumentException("malformed syntax: " + text);
    }
  }
}
