package dev.ebb.differential;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Requests for the hash commands. */
final class HashGenerator extends Generator {
  HashGenerator() {
    define(
        "HSET HMSET",
        dice ->
            List.of(
                key(dice),
                dice.oneOrMore(() -> pair(dice)),
                Stream.generate(() -> List.of(dice.below(900), dice.integer()))
                    .limit(dice.oneIn(20) ? 300 : 0)
                    .toList()));
    define("HSETNX", dice -> List.of(key(dice), pair(dice)));
    define("HDEL HMGET", dice -> List.of(key(dice), dice.oneOrMore(() -> field(dice))));
    define("HGET HEXISTS HSTRLEN", dice -> List.of(key(dice), field(dice)));
    define("HLEN HGETALL HKEYS HVALS", dice -> List.of(key(dice)));
    define("HINCRBY", dice -> List.of(key(dice), field(dice), dice.integer()));
    define("HINCRBYFLOAT", dice -> List.of(key(dice), field(dice), dice.decimal()));
    define(
        "HRANDFIELD",
        dice ->
            List.of(
                key(dice), dice.some(1, List.of(dice.below(16) - 5, dice.some(1, "WITHVALUES")))));
    define(
        "HSCAN",
        dice -> List.of(key(dice), 0, KeyGenerator.scanOptions(dice), dice.some(1, "NOVALUES")));
    define(
        "HTTL HPTTL HEXPIRETIME HPEXPIRETIME HPERSIST HGETDEL",
        dice -> List.of(key(dice), block(dice, () -> field(dice))));
    Map.of("HEXPIRE", "EX", "HPEXPIRE", "PX", "HEXPIREAT", "EXAT", "HPEXPIREAT", "PXAT")
        .forEach((name, form) -> define(name, dice -> expiry(dice, form)));
    define(
        "HGETEX",
        dice ->
            List.of(
                key(dice),
                withOptions(
                    dice, () -> field(dice), dice.timeOption(), dice.timeOption(), "PERSIST")));
    define(
        "HSETEX",
        dice ->
            List.of(
                key(dice),
                dice.oneIn(2) ? List.of() : dice.pick("FNX", "FXX"),
                withOptions(
                    dice,
                    () -> pair(dice),
                    dice.timeOption(),
                    dice.timeOption(),
                    "KEEPTTL",
                    "FXX")));
  }

  @Override
  int weight(String command) {
    return Set.of("HSET", "HSETEX").contains(command) ? 30 : 8;
  }

  private static List<?> expiry(Dice dice, String form) {
    return List.of(
        key(dice), dice.time(form), withOptions(dice, () -> field(dice), "NX", "XX", "GT", "LT"));
  }

  private static List<?> withOptions(Dice dice, Supplier<Object> part, Object... options) {
    return List.of(
        dice.some(1, options), block(dice, part), dice.some(dice.oneIn(4) ? 1 : 0, options));
  }

  private static List<?> block(Dice dice, Supplier<Object> part) {
    List<Object> parts = dice.oneOrMore(part);
    return List.of("FIELDS", parts.size(), parts);
  }

  private static String key(Dice dice) {
    return dice.oneIn(6) ? dice.key() : "hash" + dice.below(4);
  }

  private static String field(Dice dice) {
    return dice.oneIn(20) ? dice.value() : dice.text("ab", dice.below(3));
  }

  private static List<String> pair(Dice dice) {
    return List.of(field(dice), dice.value());
  }
}
