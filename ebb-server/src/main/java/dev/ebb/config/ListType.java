package dev.ebb.config;

import java.util.List;

/** A type whose values are a list of words, kept in the spelling that CONFIG GET gives. */
record ListType(String summary, Parser parser) implements DirectiveType<List<String>> {

  interface Parser {
    List<String> parse(List<String> words) throws BadValueException;
  }

  @Override
  public List<String> parse(List<String> words) throws BadValueException {
    return List.copyOf(parser.parse(words));
  }

  @Override
  public String format(List<String> value) {
    return String.join(" ", value);
  }

  @Override
  public boolean takesManyWords() {
    return true;
  }
}
