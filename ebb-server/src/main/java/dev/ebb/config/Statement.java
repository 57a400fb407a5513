package dev.ebb.config;

import java.util.List;

/**
 * A directive as the user wrote it, on a line or as a flag.
 *
 * @param place where that was, for messages
 */
record Statement(String place, String name, List<String> arguments) {

  static Statement of(String place, List<String> words) {
    return new Statement(place, words.get(0), words.subList(1, words.size()));
  }

  boolean isInclude() {
    return name.equalsIgnoreCase("include");
  }
}
