package dev.ebb.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/** Draws arguments from pools that are small enough for commands to meet each other's keys. */
final class Dice {
  /**
   * Relative times are multiples of this, drawn from a million. So none fires during a run, and the
   * two servers' clocks never decide which of two deadlines is the later.
   */
  static final long TIME_STEP_SECONDS = 1000;

  /** Absolute times start here, beyond every relative one, and must come back exactly. */
  static final long ABSOLUTE_FROM_SECONDS = 8_000_000_000L;

  private static final List<String> KEYS =
      List.of("a", "b", "c", "ab", "b-", "", "k\r\n\0\u00ff", "long".repeat(300));

  /** No small positive integer is here, because as a time it would fire during the run. */
  private static final List<String> JUNK =
      List.of(
          "",
          "x",
          "0",
          "-1",
          "1.5",
          "007",
          "+1",
          " 1",
          "9223372036854775807",
          "9223372036854775808",
          "-9223372036854775808");

  private final RandomGenerator random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int times) {
    return below(times) == 0;
  }

  <T> T pick(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  String pick(String... choices) {
    return pick(List.of(choices));
  }

  String key() {
    return pick(KEYS);
  }

  String database() {
    return oneIn(10) ? pick("15", "16") : "" + below(3);
  }

  String value() {
    return switch (below(12)) {
      case 0, 1, 2, 3 -> integer();
      case 4 -> decimal();
      case 5 -> text("ab\0\r\n\u00ff", below(300));
      case 6 -> text("abc", 3700 + below(6000));
      case 7, 8 -> pick("same", "");
      default -> text("abc", below(20));
    };
  }

  String integer() {
    return oneIn(8)
        ? "" + (oneIn(2) ? Long.MAX_VALUE - below(3) : Long.MIN_VALUE + below(3))
        : "" + (below(21) - 10);
  }

  String decimal() {
    return oneIn(4)
        ? pick(
            "inf",
            "-Infinity",
            "nan",
            "1e",
            ".",
            "1e5000",
            "1e-5000",
            "0e9999999999",
            "1 ",
            "0x",
            "-0",
            "0x1.8p1",
            "0X.8",
            "+.5",
            "5.",
            "25E-2",
            "1e-30",
            "0.1",
            "1e3")
        : "" + (below(81) - 40) / 4.0;
  }

  String text(String alphabet, int length) {
    var text = new StringBuilder();
    random.ints(length, 0, alphabet.length()).forEach(i -> text.append(alphabet.charAt(i)));
    return text.toString();
  }

  String pattern() {
    return oneIn(4) ? "*" : text("ab**?[]^-\\k", below(5));
  }

  /** An amount for EX, PX, EXAT or PXAT. Some of the absolute ones lie in the past. */
  String time(String form) {
    long unit = form.startsWith("P") ? 1000 : 1;
    if (!form.endsWith("AT")) {
      return "" + (1 + below(1 << 20)) * TIME_STEP_SECONDS * unit;
    }
    return "" + (oneIn(4) ? 1 + below(1000) : ABSOLUTE_FROM_SECONDS * unit + below(4) * 250L);
  }

  List<String> timeOption() {
    String form = pick("EX", "PX", "EXAT", "PXAT");
    return List.of(form, time(form));
  }

  /** Up to {@code most} of the options, in any order, and perhaps one of them twice. */
  List<Object> some(int most, Object... options) {
    return Stream.generate(() -> pick(List.of(options))).limit(below(most + 1)).toList();
  }

  List<Object> oneOrMore(Supplier<Object> part) {
    return Stream.generate(part).limit(1 + below(oneIn(10) ? 40 : 3)).toList();
  }

  /** Leaves most requests alone, and breaks the others in one place. */
  List<String> spoil(List<String> request) {
    List<String> spoiled = new ArrayList<>(request);
    int index = below(request.size());
    switch (below(24)) {
      case 0 -> spoiled.subList(index + 1, spoiled.size()).clear();
      case 1 -> spoiled.add(pick(JUNK));
      case 2, 3 -> spoiled.set(index, index == 0 ? request.get(0) : pick(JUNK));
      case 4 ->
          spoiled.replaceAll(word -> word.matches("[A-Z]+") ? word.toLowerCase(Locale.ROOT) : word);
      default -> {}
    }
    return spoiled;
  }
}
