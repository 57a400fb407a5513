package dev.ebb.config;

import dev.ebb.config.OutputLimits.Limit;
import dev.ebb.text.ByteStrings;
import java.util.List;
import java.util.stream.Collectors;

/** The type of {@code client-output-buffer-limit}. A class that is not named keeps its limit. */
final class OutputLimitsType implements DirectiveType<OutputLimits> {
  static final OutputLimits DEFAULT =
      new OutputLimits(
          new Limit(0, 0, 0), new Limit(256 << 20, 64 << 20, 60), new Limit(32 << 20, 8 << 20, 60));

  private static final List<String> CLASSES = List.of("normal", "replica", "slave", "pubsub");
  private static final String BAD_NUMBER =
      "Error in hard, soft or soft_seconds setting in buffer limit configuration.";

  @Override
  public String summary() {
    return "class, hard size, soft size, seconds";
  }

  @Override
  public OutputLimits parse(List<String> words) throws BadValueException {
    return change(DEFAULT, words);
  }

  @Override
  public OutputLimits repeat(OutputLimits earlier, List<String> words) throws BadValueException {
    return change(earlier, words);
  }

  @Override
  public OutputLimits change(OutputLimits current, List<String> words) throws BadValueException {
    if (words.size() % 4 != 0) {
      throw new BadValueException(
          "Wrong number of arguments in buffer limit configuration.",
          null,
          "expected " + summary() + ", as in \"pubsub 32mb 8mb 60\"");
    }
    Limit normal = current.normal();
    Limit replica = current.replica();
    Limit pubsub = current.pubsub();
    for (int i = 0; i < words.size(); i += 4) {
      String name = words.get(i);
      List<String> numbers = words.subList(i + 1, i + 4);
      switch (ByteStrings.lowerCase(name)) {
        case "normal" -> normal = limit(numbers);
        case "replica", "slave" -> replica = limit(numbers);
        case "pubsub" -> pubsub = limit(numbers);
        default ->
            throw new BadValueException(
                "Invalid client class specified in buffer limit configuration.",
                name,
                Spelling.nearest(name, CLASSES)
                    .map(Spelling::didYouMean)
                    .orElse("expected normal, replica or pubsub"));
      }
    }
    return new OutputLimits(normal, replica, pubsub);
  }

  @Override
  public String format(OutputLimits limits) {
    return lines(limits, "slave").stream().flatMap(List::stream).collect(Collectors.joining(" "));
  }

  @Override
  public boolean takesManyWords() {
    return true;
  }

  @Override
  public List<List<String>> lines(OutputLimits limits) {
    return lines(limits, "replica");
  }

  private static List<List<String>> lines(OutputLimits limits, String replicaName) {
    return List.of(
        words("normal", limits.normal()),
        words(replicaName, limits.replica()),
        words("pubsub", limits.pubsub()));
  }

  private static List<String> words(String name, Limit limit) {
    return List.of(
        name,
        Long.toString(limit.hardBytes()),
        Long.toString(limit.softBytes()),
        Long.toString(limit.softSeconds()));
  }

  private static Limit limit(List<String> numbers) throws BadValueException {
    return new Limit(
        NumberTypes.parseSize(numbers.get(0), BAD_NUMBER),
        NumberTypes.parseSize(numbers.get(1), BAD_NUMBER),
        NumberTypes.parseElement(numbers.get(2), 0, Integer.MAX_VALUE, BAD_NUMBER));
  }
}
