package dev.ebb.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.ebb.config.Directive.Trait;
import dev.ebb.text.ByteStrings;
import dev.ebb.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;

/** Declares the rows of {@code inactive-directives.txt}, whose first lines give its format. */
final class InactiveDirectives {
  private static final String TABLE = "inactive-directives.txt";

  private InactiveDirectives() {}

  static Catalog.Builder addTo(Catalog.Builder catalog) {
    for (String row : rows()) {
      try {
        List<String> cells = ByteStrings.split(row);
        add(catalog, cells, type(cells.get(0), List.of(cells.get(1).split(":", -1))));
      } catch (Words.UnbalancedQuotesException | BadValueException e) {
        throw new IllegalStateException("Bad row in " + TABLE + ": " + row, e);
      }
    }
    return catalog;
  }

  private static List<String> rows() {
    try (InputStream table = requireNonNull(InactiveDirectives.class.getResourceAsStream(TABLE))) {
      return new String(table.readAllBytes(), ISO_8859_1)
          .lines()
          .filter(row -> !row.isBlank() && !row.startsWith("#"))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> void add(Catalog.Builder catalog, List<String> cells, DirectiveType<T> type)
      throws BadValueException {
    var traits = EnumSet.noneOf(Trait.class);
    for (String trait : cells.subList(3, cells.size())) {
      traits.add(Trait.valueOf(trait.toUpperCase(Locale.ROOT).replace('-', '_')));
    }
    if (!traits.contains(Trait.UNSUPPORTED)) {
      traits.add(Trait.NO_EFFECT);
    }
    T defaultValue = type.parse(type.wordsOf(cells.get(2)));
    catalog.add(cells.get(0), type, defaultValue, "", traits.toArray(Trait[]::new));
  }

  private static DirectiveType<?> type(String name, List<String> spec) {
    List<String> arguments = spec.subList(1, spec.size());
    return switch (spec.get(0)) {
      case "bool" -> ChoiceTypes.yesOrNo();
      case "enum" -> ChoiceTypes.oneOf(arguments);
      case "flags" -> ChoiceTypes.anyOf(arguments);
      case "int" -> integer(arguments, Integer.MAX_VALUE);
      case "long" -> integer(arguments, Long.MAX_VALUE);
      case "size" -> NumberTypes.size(Long.parseLong(arguments.get(0)));

      case "text" -> TextTypes.text();
      case "filename", "dirname" ->
          TextTypes.baseName(name, spec.get(0), arguments.contains("or-empty"));
      case "host" -> TextTypes.hostName();
      case "address" -> TextTypes.announcedAddress();
      case "node-name" -> TextTypes.nodeName();
      case "title" -> TextTypes.titleTemplate();
      case "words" -> ListTypes.anyWords();

      case "shutdown" -> ListTypes.shutdownFlags();
      case "oom-scores" -> ListTypes.oomScores();

      default -> throw new IllegalStateException(name + " has the unknown type " + spec);
    };
  }

  private static DirectiveType<Long> integer(List<String> bounds, long largest) {
    return NumberTypes.longInteger(
        Long.parseLong(bounds.get(0)), bounds.size() > 1 ? Long.parseLong(bounds.get(1)) : largest);
  }
}
