package dev.ebb.config;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The type of {@code save}: pairs of seconds and changes, which add up from line to line. */
final class SaveRulesType implements ValueType<List<SaveRulesType.Rule>> {
  private static final String INVALID = "Invalid save parameters";
  private static final int MAX_RULES = 1000;

  record Rule(long seconds, long changes) {
    List<String> words() {
      return List.of(Long.toString(seconds), Long.toString(changes));
    }
  }

  @Override
  public String summary() {
    return "pairs of seconds and changes";
  }

  @Override
  public List<Rule> parse(List<String> words) throws BadValueException {
    if (words.size() % 2 != 0) {
      throw new BadValueException(
          INVALID, null, "expected " + summary() + ", as in \"3600 1\", or \"\" for none");
    }
    var rules = new ArrayList<Rule>();
    for (int i = 0; i < words.size(); i += 2) {
      rules.add(
          new Rule(
              NumberTypes.parseElement(words.get(i), 1, Long.MAX_VALUE, INVALID),
              NumberTypes.parseElement(words.get(i + 1), 0, Long.MAX_VALUE, INVALID)));
    }
    return limited(rules);
  }

  @Override
  public List<Rule> repeat(List<Rule> earlier, List<String> words) throws BadValueException {
    return words.isEmpty()
        ? List.of()
        : limited(Stream.concat(earlier.stream(), parse(words).stream()).toList());
  }

  @Override
  public String format(List<Rule> rules) {
    return rules.stream().flatMap(rule -> rule.words().stream()).collect(Collectors.joining(" "));
  }

  @Override
  public boolean takesManyWords() {
    return true;
  }

  @Override
  public boolean addsUp() {
    return true;
  }

  @Override
  public List<List<String>> lines(List<Rule> rules) {
    return rules.isEmpty() ? List.of(List.of("")) : rules.stream().map(Rule::words).toList();
  }

  private static List<Rule> limited(List<Rule> rules) throws BadValueException {
    if (rules.size() > MAX_RULES) {
      throw new BadValueException(INVALID, null, "there may be at most " + MAX_RULES + " rules");
    }
    return List.copyOf(rules);
  }
}
