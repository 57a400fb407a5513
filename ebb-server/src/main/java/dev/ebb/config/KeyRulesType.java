package dev.ebb.config;

import dev.ebb.text.ByteStrings;
import dev.ebb.text.Words;
import java.util.List;
import java.util.stream.Stream;

/** The type of {@code key-rule}: rules, which add up from line to line. */
final class KeyRulesType implements RepeatedType<KeyRule> {
  private static final int MAX_RULES = 256;

  @Override
  public String summary() {
    return "a glob and options";
  }

  @Override
  public List<KeyRule> parse(List<String> words) throws BadValueException {
    return repeat(List.of(), words);
  }

  @Override
  public List<KeyRule> repeat(List<KeyRule> earlier, List<String> words) throws BadValueException {
    List<KeyRule> added = new KeyRuleParser(words).allRules();
    if (earlier.size() + added.size() > MAX_RULES) {
      throw new BadValueException("there may be at most " + MAX_RULES + " rules");
    }
    return added.isEmpty() ? List.of() : Stream.concat(earlier.stream(), added.stream()).toList();
  }

  /** A glob may hold blanks, so CONFIG SET's value is quoted like a line of the file. */
  @Override
  public List<String> wordsOf(String value) {
    return List.of(value);
  }

  @Override
  public List<KeyRule> change(List<KeyRule> current, List<String> value) throws BadValueException {
    try {
      return parse(ByteStrings.split(value.get(0)));
    } catch (Words.UnbalancedQuotesException e) {
      throw new BadValueException("unbalanced quotes");
    }
  }

  @Override
  public String format(List<KeyRule> rules) {
    return KeyRule.format(rules);
  }

  @Override
  public List<String> lineOf(KeyRule rule) {
    return rule.words();
  }
}
