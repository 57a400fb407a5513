package dev.ebb.bench.trace;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A trace with one key a line, each of which is a read. */
final class KeyList {
  private static final int MAX_TITLE_LINES = 5;

  /** So many lines must agree before one above them counts as a title. */
  private static final int MIN_WITNESSES = 3;

  private KeyList() {}

  static String read(Lines lines, Consumer<Access> accesses) throws IOException {
    int skipped = titleLines(lines.head().stream().map(line -> unquoted(line.strip())).toList());
    lines.forEachAfter(
        skipped,
        line -> {
          String key = unquoted(line);
          if (!key.isEmpty()) {
            accesses.accept(new Access(0, Access.Kind.READ, 0, key, Access.UNTOLD, Access.UNTOLD));
          }
        });
    return "one key a line, from line " + (skipped + 1);
  }

  private static String unquoted(String line) {
    boolean quoted = line.length() > 1 && line.startsWith("\"") && line.endsWith("\"");
    return quoted ? line.substring(1, line.length() - 1) : line;
  }

  /** Up to a header, or else the first lines if they have spaces or letters and no others do. */
  private static int titleLines(List<String> head) {
    for (int i = 0; i < Math.min(head.size(), MAX_TITLE_LINES + 1); i++) {
      if (head.get(i).equalsIgnoreCase("key") || head.get(i).equalsIgnoreCase("keys")) {
        boolean isAKey = head.lastIndexOf(head.get(i)) != i;
        return isAKey ? 0 : i + 1;
      }
    }
    return Math.max(
        oddLinesAtTop(head, line -> line.contains(" ")),
        oddLinesAtTop(head, line -> !line.matches("[0-9]*")));
  }

  private static int oddLinesAtTop(List<String> head, Predicate<String> odd) {
    int top = 0;
    while (top < head.size() && (head.get(top).isEmpty() || odd.test(head.get(top)))) {
      top++;
    }
    List<String> rest = head.subList(top, head.size());
    boolean standOut =
        top <= MAX_TITLE_LINES && rest.size() >= MIN_WITNESSES && rest.stream().noneMatch(odd);
    return standOut ? top : 0;
  }
}
