package dev.ebb.config;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The words of each {@code user} line. Only the command table can tell whether they are right. */
final class UserLinesType implements RepeatedType<List<String>> {
  @Override
  public String summary() {
    return "a name and rules";
  }

  @Override
  public List<List<String>> parse(List<String> words) {
    return repeat(List.of(), words);
  }

  @Override
  public List<List<String>> repeat(List<List<String>> earlier, List<String> words) {
    return words.isEmpty()
        ? List.of()
        : Stream.concat(earlier.stream(), Stream.of(List.copyOf(words))).toList();
  }

  @Override
  public String format(List<List<String>> value) {
    return value.stream().flatMap(List::stream).collect(Collectors.joining(" "));
  }

  @Override
  public List<String> lineOf(List<String> words) {
    return words;
  }
}
