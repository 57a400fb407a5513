package dev.ebb.config;

import dev.ebb.text.ByteStrings;
import java.util.Collection;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Finds what a misspelt word was probably meant to be. */
final class Spelling {
  private static final int MAX_EDITS = 5;

  private Spelling() {}

  /** The first of the nearest candidates, if at most about a third of the word has to change. */
  static Optional<String> nearest(String word, Collection<String> candidates) {
    String typed = ByteStrings.lowerCase(word);
    var distance = new LevenshteinDistance(Math.min(MAX_EDITS, (typed.length() + 2) / 3));
    String nearest = null;
    int fewest = Integer.MAX_VALUE;
    for (String candidate : candidates) {
      int edits = distance.apply(typed, ByteStrings.lowerCase(candidate));
      if (edits >= 0 && edits < fewest) {
        nearest = candidate;
        fewest = edits;
      }
    }
    return Optional.ofNullable(nearest);
  }

  static String didYouMean(String suggestion) {
    return "did you mean " + ByteStrings.show(suggestion) + "?";
  }
}
