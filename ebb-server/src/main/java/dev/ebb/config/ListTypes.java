package dev.ebb.config;

import dev.ebb.text.ByteStrings;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;

/** The types of directives that take several words. */
final class ListTypes {
  private static final int MAX_BIND_ADDRESSES = 16;

  private ListTypes() {}

  static ListType anyWords() {
    return new ListType("words", words -> words);
  }

  static ListType bindAddresses() {
    return new ListType(
        "up to " + MAX_BIND_ADDRESSES + " addresses",
        words -> {
          if (words.size() > MAX_BIND_ADDRESSES) {
            throw new BadValueException("Too many bind addresses specified.");
          }
          for (String word : words) {
            requireOneAddress(word);
          }
          return words.stream().filter(word -> !word.isEmpty()).toList();
        });
  }

  /** A host and a port; empty for {@code no one}. */
  static ListType primary() {
    return new ListType(
        "host and port",
        words -> {
          if (words.isEmpty() || String.join(" ", words).equalsIgnoreCase("no one")) {
            return List.of();
          }
          requireCount(words, 2);
          long port = NumberTypes.parseElement(words.get(1), 0, 65535, "Invalid master port");
          return List.of(words.get(0), Long.toString(port));
        });
  }

  static ListType shutdownFlags() {
    ListType flags = ChoiceTypes.anyOf(List.of("default", "save", "nosave", "now", "force"));
    return new ListType(
        flags.summary(),
        words -> {
          List<String> chosen = flags.parse(words);
          if (chosen.contains("save") && chosen.contains("nosave")) {
            throw new BadValueException(
                "shutdown options SAVE and NOSAVE can't be used simultaneously");
          }
          return chosen;
        });
  }

  static ListType oomScores() {
    String reason = "Invalid oom-score-adj-values, elements must be between -2000 and 2000.";
    return new ListType(
        "three numbers",
        words -> {
          requireCount(words, 3);
          var scores = new ArrayList<String>();
          for (String word : words) {
            scores.add(Long.toString(NumberTypes.parseElement(word, -2000, 2000, reason)));
          }
          return scores;
        });
  }

  static ListType percentiles() {
    return new ListType(
        "percentiles",
        words -> {
          var percentiles = new ArrayList<String>();
          for (String word : words) {
            percentiles.add(percentile(word));
          }
          return percentiles;
        });
  }

  /** Whether an address exists shows only on binding, when its line is no longer known. */
  private static void requireOneAddress(String word) throws BadValueException {
    String reason = "Failed to bind to specified addresses.";
    if (word.equals("=") || word.equals(":")) {
      throw new BadValueException(reason, word, "leave out the " + ByteStrings.show(word));
    }
    if (!word.matches("[\\w.:%*-]*")) {
      String addresses = word.replaceAll("[^\\w.:%*-]+", " ").strip();
      throw new BadValueException(reason, word, Spelling.didYouMean(addresses));
    }
  }

  private static String percentile(String word) throws BadValueException {
    if (!word.matches("[+-]?([0-9]{1,30}(\\.[0-9]{0,30})?|\\.[0-9]{1,30})([eE][+-]?[0-9]{1,2})?")) {
      throw new BadValueException(
          "Invalid latency-tracking-info-percentiles parameters", word, null);
    }
    var value = new BigDecimal(word);
    if (value.signum() < 0 || value.compareTo(BigDecimal.valueOf(100)) > 0) {
      throw new BadValueException(
          "latency-tracking-info-percentiles parameters should sit between [0.0,100.0]",
          word,
          null);
    }
    return value.setScale(6, RoundingMode.HALF_EVEN).stripTrailingZeros().toPlainString();
  }

  private static void requireCount(List<String> words, int count) throws BadValueException {
    if (words.size() != count) {
      throw new BadValueException("wrong number of arguments", null, "expected " + count);
    }
  }
}
