package dev.ebb.config;

import dev.ebb.text.ByteStrings;
import dev.ebb.text.Words;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;

/** Types whose values come from a fixed list of words, in any case. */
final class ChoiceTypes {
  private static final List<String> YES_NO = List.of("yes", "no");
  private static final Map<String, String> YES_NO_SYNONYMS =
      Map.of(
          "true",
          "yes",
          "on",
          "yes",
          "1",
          "yes",
          "enabled",
          "yes",
          "false",
          "no",
          "off",
          "no",
          "0",
          "no",
          "disabled",
          "no");

  private ChoiceTypes() {}

  static DirectiveType<Boolean> yesOrNo() {
    return new WordType<>(
        summary(YES_NO),
        word -> indexOf(word, YES_NO, "argument must be 'yes' or 'no'") == 0,
        value -> value ? "yes" : "no");
  }

  /** The constants of an enum, in lower case and with hyphens. */
  static <E extends Enum<E>> DirectiveType<E> oneOf(Class<E> type) {

    List<E> values = Arrays.asList(type.getEnumConstants());
    List<String> names = values.stream().map(Words::of).toList();
    return new WordType<>(summary(names), word -> values.get(indexOf(word, names)), Words::of);
  }

  /** One of the choices; a choice written {@code relative=yes} is another name for {@code yes}. */
  static DirectiveType<String> oneOf(List<String> choices) {
    List<String> names = choices.stream().map(choice -> choice.replaceFirst("=.*", "")).toList();
    return new WordType<>(
        summary(names),
        word -> choices.get(indexOf(word, names)).replaceFirst(".*=", ""),
        word -> word);
  }

  /** Any of the flags. The first stands for none, and {@code yes} stands for all. */
  static ListType anyOf(List<String> flags) {
    List<String> single = flags.stream().skip(1).filter(flag -> !flag.equals("yes")).toList();
    return new ListType(
        "any of " + summary(flags),
        words -> {
          var chosen = new HashSet<String>();
          for (String word : words.isEmpty() ? List.of("") : words) {
            chosen.add(flags.get(indexOf(word, flags)));
          }
          if (flags.contains("yes") && (chosen.contains("yes") || chosen.containsAll(single))) {
            return List.of("yes");
          }
          List<String> ordered = single.stream().filter(chosen::contains).toList();
          return ordered.isEmpty() ? List.of(flags.get(0)) : ordered;
        });
  }

  private static int indexOf(String word, List<String> names) throws BadValueException {
    return indexOf(
        word, names, "argument(s) must be one of the following: " + String.join(", ", names));
  }

  private static int indexOf(String word, List<String> names, String reason)
      throws BadValueException {
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equalsIgnoreCase(word)) {
        return i;
      }
    }
    String meant = YES_NO_SYNONYMS.getOrDefault(ByteStrings.lowerCase(word), word);
    throw new BadValueException(
        reason, word, Spelling.nearest(meant, names).map(Spelling::didYouMean).orElse(null));
  }

  private static String summary(List<String> names) {
    return "`" + String.join("`, `", names) + "`";
  }
}
