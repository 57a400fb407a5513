package dev.ebb.config;

import java.util.List;

/** How the values of a directive are read, checked and written. */
interface DirectiveType<T> {
  /** What may be written, in a few words for the manual. */
  String summary();

  /** Reads exactly one word, or any number of them if the type {@link #takesManyWords}. */
  T parse(List<String> words) throws BadValueException;

  /** The value as CONFIG GET gives it. */
  String format(T value);

  default boolean takesManyWords() {
    return false;
  }

  /** The words of a value that is given in one piece, as to CONFIG SET. */
  default List<String> wordsOf(String value) {
    if (!takesManyWords()) {
      return List.of(value);
    }
    return value.isEmpty() ? List.of() : List.of(value.split(" ", -1));
  }

  /** Reads the value of a CONFIG SET, which for some types is relative to the current one. */
  default T change(T current, List<String> words) throws BadValueException {
    return parse(words);
  }

  /** Reads a line or flag for a directive that an earlier one has set. */
  default T repeat(T earlier, List<String> words) throws BadValueException {
    return parse(words);
  }

  /** Whether repeated lines add up, until one with an empty value starts afresh. */
  default boolean addsUp() {
    return false;
  }

  /** The words of each line that CONFIG REWRITE writes for the value. */
  default List<List<String>> lines(T value) {
    String text = format(value);
    return List.of(takesManyWords() ? List.of(text.split(" ", -1)) : List.of(text));
  }
}
