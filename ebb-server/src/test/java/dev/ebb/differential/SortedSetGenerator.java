package dev.ebb.differential;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Requests for the sorted-set commands. */
final class SortedSetGenerator extends Generator {
  /** The one key that is asked for ranges of names. All its scores are 0. */
  private static final String LEX_KEY = "lex";

  SortedSetGenerator() {
    define("ZADD", dice -> dice.oneIn(4) ? addNames(dice) : addScores(dice));
    define("ZINCRBY", dice -> List.of(key(dice), score(dice), member(dice)));
    define("ZREM ZMSCORE", dice -> List.of(key(dice), dice.oneOrMore(() -> member(dice))));
    define("ZCARD", dice -> List.of(key(dice)));
    define("ZSCORE", dice -> List.of(key(dice), member(dice)));
    define("ZRANK ZREVRANK", dice -> List.of(key(dice), member(dice), dice.some(1, "WITHSCORE")));
    define(
        "ZRANDMEMBER",
        dice ->
            List.of(
                key(dice), dice.some(1, List.of(dice.below(16) - 5, dice.some(1, "WITHSCORES")))));
    define("ZSCAN", dice -> List.of(key(dice), 0, KeyGenerator.scanOptions(dice)));
    define("ZRANGE", dice -> List.of(anyRange(dice), dice.some(1, "WITHSCORES")));
    define("ZRANGESTORE", dice -> List.of(key(dice), anyRange(dice)));
    define("ZREVRANGE", dice -> List.of(ranks(dice), options(dice)));
    define("ZRANGEBYSCORE ZREVRANGEBYSCORE", dice -> List.of(scores(dice), options(dice)));
    define("ZRANGEBYLEX ZREVRANGEBYLEX", dice -> List.of(names(dice), dice.some(1, limit(dice))));
    define("ZREMRANGEBYRANK", SortedSetGenerator::ranks);
    define("ZCOUNT ZREMRANGEBYSCORE", SortedSetGenerator::scores);
    define("ZLEXCOUNT ZREMRANGEBYLEX", SortedSetGenerator::names);
    define("ZPOPMIN ZPOPMAX", dice -> List.of(key(dice), dice.some(1, dice.below(5))));
    define("ZMPOP", SortedSetGenerator::multiPop);
    define("BZMPOP", dice -> List.of(ListGenerator.timeout(dice), multiPop(dice)));
    define("BZPOPMIN BZPOPMAX", dice -> List.of(key(dice), key(dice), ListGenerator.timeout(dice)));
    define("ZUNION ZINTER", dice -> List.of(weighted(dice), dice.some(1, "WITHSCORES")));
    define("ZUNIONSTORE ZINTERSTORE", dice -> List.of(key(dice), weighted(dice)));
    define("ZDIFF", dice -> List.of(counted(operands(dice)), dice.some(1, "WITHSCORES")));
    define("ZDIFFSTORE", dice -> List.of(key(dice), counted(operands(dice))));
    define(
        "ZINTERCARD",
        dice -> List.of(counted(operands(dice)), dice.some(2, List.of("LIMIT", dice.below(5)))));
  }

  @Override
  int weight(String command) {
    return command.equals("ZADD") ? 90 : 5;
  }

  /** Whether a request could meet a range of names among unequal scores, which has no meaning. */
  static boolean mixesNamesAndScores(List<String> request) {
    String name = AllowedDifferences.name(request);
    if (name.equals("ZADD") && request.contains(LEX_KEY)) {
      return IntStream.range(2, request.size())
          .anyMatch(i -> i % 2 == 0 && !request.get(i).equals("0"));
    }
    boolean byName = name.contains("LEX") || request.stream().anyMatch("BYLEX"::equalsIgnoreCase);
    return byName && !request.contains(LEX_KEY);
  }

  private static List<?> addNames(Dice dice) {
    return List.of(
        LEX_KEY,
        Stream.generate(() -> List.of(0, name(dice))).limit(dice.oneIn(8) ? 300 : 4).toList());
  }

  private static List<?> addScores(Dice dice) {
    return List.of(
        key(dice),
        dice.some(2, "NX", "XX", "GT", "LT", "CH", "CH", "INCR"),
        dice.oneOrMore(() -> List.of(score(dice), member(dice))),
        Stream.generate(() -> List.of(dice.below(40) - 20, dice.below(900)))
            .limit(dice.oneIn(12) ? 300 : 0)
            .toList());
  }

  private static List<?> anyRange(Dice dice) {
    return switch (dice.below(3)) {
      case 0 -> List.of(ranks(dice), dice.some(1, "REV"));
      case 1 -> List.of(scores(dice), "BYSCORE", dice.some(2, "REV", limit(dice)));
      default -> List.of(names(dice), "BYLEX", dice.some(2, "REV", limit(dice)));
    };
  }

  private static List<?> ranks(Dice dice) {
    return List.of(key(dice), dice.integer(), dice.integer());
  }

  private static List<?> scores(Dice dice) {
    return List.of(key(dice), dice.pick("", "(") + score(dice), dice.pick("", "(") + score(dice));
  }

  private static List<?> names(Dice dice) {
    return List.of(
        LEX_KEY,
        Stream.generate(
                () -> dice.oneIn(4) ? dice.pick("-", "+") : dice.pick("[", "(") + name(dice))
            .limit(2)
            .toList());
  }

  private static List<?> options(Dice dice) {
    return dice.some(2, "WITHSCORES", limit(dice));
  }

  private static List<?> limit(Dice dice) {
    return List.of("LIMIT", dice.below(6) - 1, dice.integer());
  }

  private static List<?> multiPop(Dice dice) {
    return List.of(
        2,
        key(dice),
        key(dice),
        dice.pick("MIN", "MAX"),
        dice.some(1, List.of("COUNT", dice.below(5))));
  }

  private static List<?> weighted(Dice dice) {
    List<String> keys = operands(dice);
    List<?> weights = List.of("WEIGHTS", keys.stream().map(key -> score(dice)).toList());
    return List.of(
        counted(keys),
        dice.some(3, weights, List.of("AGGREGATE", dice.pick("SUM", "MIN", "MAX", "COUNT"))));
  }

  private static List<?> counted(List<String> keys) {
    return List.of(keys.size(), keys);
  }

  private static List<String> operands(Dice dice) {
    return Stream.generate(() -> dice.oneIn(5) ? "set" + dice.below(4) : key(dice))
        .limit(1 + dice.below(4))
        .toList();
  }

  private static String key(Dice dice) {
    return dice.oneIn(10) ? dice.key() : "zset" + dice.below(4);
  }

  private static String score(Dice dice) {
    return dice.oneIn(10)
        ? dice.pick("+inf", "-inf")
        : dice.oneIn(3) ? dice.decimal() : dice.integer();
  }

  private static String member(Dice dice) {
    return dice.oneIn(20) ? dice.value() : dice.oneIn(2) ? dice.text("ab", 2) : dice.integer();
  }

  private static String name(Dice dice) {
    return dice.text("ab\0\u00ff", dice.below(6));
  }
}
