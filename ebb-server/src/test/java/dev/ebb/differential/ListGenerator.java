package dev.ebb.differential;

import java.util.List;
import java.util.stream.Stream;

/** Requests for the list commands. */
final class ListGenerator extends Generator {
  ListGenerator() {
    define("LPUSH RPUSH LPUSHX RPUSHX", dice -> List.of(key(dice), elements(dice)));
    define("LPOP RPOP", dice -> List.of(key(dice), dice.some(1, count(dice))));
    define("BLPOP BRPOP", dice -> List.of(dice.oneOrMore(() -> key(dice)), timeout(dice)));
    define("LMPOP", ListGenerator::multiPop);
    define("BLMPOP", dice -> List.of(timeout(dice), multiPop(dice)));
    define("LMOVE", dice -> List.of(key(dice), key(dice), end(dice), end(dice)));
    define("BLMOVE", dice -> List.of(key(dice), key(dice), end(dice), end(dice), timeout(dice)));
    define("RPOPLPUSH", dice -> List.of(key(dice), key(dice)));
    define("BRPOPLPUSH", dice -> List.of(key(dice), key(dice), timeout(dice)));
    define("LLEN", dice -> List.of(key(dice)));
    define("LINDEX", dice -> List.of(key(dice), index(dice)));
    define("LSET", dice -> List.of(key(dice), index(dice), element(dice)));
    define("LRANGE LTRIM", dice -> List.of(key(dice), index(dice), index(dice)));
    define("LREM", dice -> List.of(key(dice), dice.integer(), element(dice)));
    define(
        "LINSERT",
        dice -> List.of(key(dice), dice.pick("BEFORE", "AFTER"), element(dice), element(dice)));
    define(
        "LPOS",
        dice ->
            List.of(
                key(dice),
                element(dice),
                dice.some(
                    3,
                    List.of("RANK", dice.integer()),
                    List.of("COUNT", count(dice)),
                    List.of("MAXLEN", index(dice)))));
  }

  @Override
  int weight(String command) {
    return command.endsWith("PUSH") ? 20 : 8;
  }

  /** Mostly one that the other families leave alone, so that lists get to grow. */
  static String key(Dice dice) {
    return dice.oneIn(4) ? dice.key() : "list" + dice.below(3);
  }

  private static String element(Dice dice) {
    return dice.oneIn(30) ? dice.value() : "" + dice.below(5);
  }

  private static List<?> elements(Dice dice) {
    int count = 1 + dice.below(dice.oneIn(8) ? 400 : 4);
    return Stream.generate(() -> element(dice)).limit(count).toList();
  }

  private static String index(Dice dice) {
    return dice.oneIn(3) ? "" + (dice.below(601) - 300) : dice.integer();
  }

  private static String count(Dice dice) {
    return dice.oneIn(6) ? index(dice) : "" + dice.below(4);
  }

  private static String end(Dice dice) {
    return dice.pick("LEFT", "RIGHT");
  }

  static String timeout(Dice dice) {
    return dice.oneIn(8) ? dice.pick("-1", "nan", "1e", "-0.5") : dice.pick("0", "1", "0.25");
  }

  private static List<?> multiPop(Dice dice) {
    List<Object> keys = dice.oneOrMore(() -> key(dice));
    return List.of(
        dice.oneIn(10) ? dice.integer() : keys.size(),
        keys,
        end(dice),
        dice.some(dice.oneIn(5) ? 2 : 1, List.of("COUNT", count(dice))));
  }
}
