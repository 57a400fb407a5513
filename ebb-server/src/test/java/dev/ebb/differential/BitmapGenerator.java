package dev.ebb.differential;

import java.util.List;

/** Requests for the bitmap commands. */
final class BitmapGenerator extends Generator {
  BitmapGenerator() {
    define("SETBIT", dice -> List.of(key(dice), offset(dice), dice.below(2)));
    define("GETBIT", dice -> List.of(key(dice), offset(dice)));
    define("BITCOUNT", dice -> List.of(key(dice), dice.some(1, range(dice))));
    define(
        "BITPOS",
        dice -> List.of(key(dice), dice.below(2), dice.some(1, range(dice), index(dice))));
    define(
        "BITOP",
        dice ->
            List.of(
                dice.pick("AND", "OR", "XOR", "NOT", "DIFF", "DIFF1", "ANDOR", "ONE"),
                key(dice),
                dice.oneOrMore(() -> key(dice))));
    define("BITFIELD", dice -> List.of(key(dice), dice.oneOrMore(() -> step(dice))));
    define(
        "BITFIELD_RO",
        dice ->
            List.of(
                key(dice),
                dice.oneOrMore(() -> dice.oneIn(9) ? step(dice) : List.of("GET", field(dice)))));
  }

  @Override
  int weight(String command) {
    return command.equals("BITFIELD") ? 30 : 12;
  }

  /**
   * Redis lengthens a string without telling anyone when every write fails, and its own arithmetic
   * overflows on the lowest numbers and on huge {@code #} offsets.
   */
  static boolean meetsAFaultOfRedis(List<String> request) {
    if (!AllowedDifferences.name(request).equals("BITFIELD")) {
      return false;
    }
    return request.stream().anyMatch(word -> word.matches("-\\d{19}"))
        || (request.stream().anyMatch("FAIL"::equalsIgnoreCase)
            && request.stream()
                .takeWhile(word -> !word.equalsIgnoreCase("FAIL"))
                .noneMatch(word -> word.matches("(?i)SET|INCRBY")));
  }

  private static String key(Dice dice) {
    return dice.oneIn(3) ? dice.key() : "bits" + dice.below(3);
  }

  private static int offset(Dice dice) {
    return dice.below(dice.oneIn(12) ? 300_000 : 150);
  }

  private static String index(Dice dice) {
    return dice.oneIn(2) ? dice.integer() : "" + (dice.oneIn(2) ? offset(dice) : -offset(dice));
  }

  private static List<?> range(Dice dice) {
    return List.of(index(dice), index(dice), dice.some(1, "BIT", "BYTE"));
  }

  private static List<?> field(Dice dice) {
    return List.of(
        dice.pick("i", "u")
            + (dice.oneIn(5) ? 62 + dice.below(4) : dice.below(dice.oneIn(2) ? 9 : 64)),
        dice.oneIn(3) ? "#" + dice.below(9) : "" + offset(dice));
  }

  private static List<?> step(Dice dice) {
    return dice.oneIn(5)
        ? List.of("GET", field(dice))
        : List.of(
            dice.some(1, List.of("OVERFLOW", dice.pick("WRAP", "SAT", "FAIL"))),
            dice.pick("SET", "INCRBY"),
            field(dice),
            dice.oneIn(3) ? "" + ((long) (dice.below(7) - 3) << dice.below(60)) : dice.integer());
  }
}
