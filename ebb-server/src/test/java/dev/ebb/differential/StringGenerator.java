package dev.ebb.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Requests for the string commands. */
final class StringGenerator extends Generator {
  private static final String DIGEST_OF_1 = "65cd25028f98f158";

  StringGenerator() {
    define("GET GETDEL STRLEN DIGEST INCR DECR", dice -> List.of(dice.key()));
    define(
        "SET",
        dice ->
            List.of(
                dice.key(),
                dice.value(),
                dice.some(
                    3,
                    "NX",
                    "XX",
                    "GET",
                    "KEEPTTL",
                    dice.timeOption(),
                    dice.timeOption(),
                    comparison(dice),
                    comparison(dice))));
    define("SETNX GETSET APPEND", dice -> List.of(dice.key(), dice.value()));
    define("SETEX", dice -> List.of(dice.key(), dice.time("EX"), dice.value()));
    define("PSETEX", dice -> List.of(dice.key(), dice.time("PX"), dice.value()));
    define(
        "GETEX",
        dice -> List.of(dice.key(), dice.some(2, "PERSIST", dice.timeOption(), dice.timeOption())));
    define("DELEX", dice -> List.of(dice.key(), dice.oneIn(5) ? List.of() : comparison(dice)));
    define("MGET", dice -> dice.oneOrMore(dice::key));
    define("MSET MSETNX", StringGenerator::pairs);
    define("MSETEX", StringGenerator::msetex);
    define("INCRBY DECRBY", dice -> List.of(dice.key(), dice.integer()));
    define("INCRBYFLOAT", dice -> List.of(dice.key(), dice.decimal()));
    define("INCREX", StringGenerator::increx);
    define("GETRANGE SUBSTR", dice -> List.of(dice.key(), index(dice), index(dice)));
    define(
        "SETRANGE",
        dice -> List.of(dice.key(), dice.below(dice.oneIn(4) ? 12_000 : 12), dice.value()));
    define(
        "LCS",
        dice ->
            List.of(
                dice.key(),
                dice.key(),
                dice.some(
                    3,
                    "LEN",
                    "IDX",
                    "IDX",
                    "WITHMATCHLEN",
                    List.of("MINMATCHLEN", dice.below(5) - 1))));
  }

  @Override
  int weight(String command) {
    return Set.of("SET", "INCREX").contains(command) ? 60 : super.weight(command);
  }

  private static List<String> comparison(Dice dice) {
    return dice.oneIn(2)
        ? List.of(dice.pick("IFEQ", "IFNE"), dice.pick("same", "", "1"))
        : List.of(
            dice.pick("IFDEQ", "IFDNE"),
            dice.pick(DIGEST_OF_1, "2D06800538D394C2", "z".repeat(16), "abc"));
  }

  private static List<Object> pairs(Dice dice) {
    return dice.oneOrMore(() -> List.of(dice.key(), dice.value()));
  }

  private static List<?> msetex(Dice dice) {
    List<Object> pairs = pairs(dice);
    // A deadline in the past leaves expired keys behind, for every other command to meet.
    return List.of(
        pairs.size(),
        pairs,
        dice.some(2, "NX", "XX", "KEEPTTL", dice.timeOption(), List.of("PXAT", 1)));
  }

  private static List<?> increx(Dice dice) {
    boolean byFloat = dice.oneIn(3);
    Supplier<String> number = byFloat ? dice::decimal : dice::integer;
    List<Object> options = new ArrayList<>();
    for (Object option :
        List.of(
            List.of(byFloat ? "BYFLOAT" : "BYINT", number.get()),
            List.of("LBOUND", number.get()),
            List.of("UBOUND", number.get()),
            "SATURATE",
            dice.timeOption())) {
      if (dice.oneIn(2)) {
        options.add(dice.below(options.size() + 1), option);
      }
    }
    options.add(
        dice.below(options.size() + 1),
        dice.some(1, "ENX", "ENX", "PERSIST", "SATURATE", dice.timeOption()));
    return List.of(dice.key(), options);
  }

  private static Object index(Dice dice) {
    return dice.oneIn(5) ? dice.below(20_000) - 10_000 : dice.integer();
  }
}
