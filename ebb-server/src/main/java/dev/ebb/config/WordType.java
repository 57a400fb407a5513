package dev.ebb.config;

import java.util.List;
import java.util.function.Function;

/** A type whose values are one word. */
record WordType<T>(String summary, Parser<T> parser, Function<T, String> formatter)
    implements DirectiveType<T> {

  interface Parser<T> {
    T parse(String word) throws BadValueException;
  }

  @Override
  public T parse(List<String> words) throws BadValueException {
    return parser.parse(words.get(0));
  }

  @Override
  public String format(T value) {
    return formatter.apply(value);
  }
}
