package dev.ebb.config;

import dev.ebb.text.ByteStrings;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Integers, and sizes with Redis's units. */
final class NumberTypes {
  private static final Pattern INTEGER = Pattern.compile("0|-?[1-9][0-9]{0,18}");
  private static final Pattern SIZE = Pattern.compile("([0-9]{1,127})([a-z]{0,2})");
  private static final Pattern SIZE_IN_OTHER_WORDS =
      Pattern.compile("([0-9]{1,9}(?:\\.[0-9]{1,9})?) *([kmgt])(?:i|i?b|bytes?)?");
  private static final Map<String, Long> UNITS =
      Map.of(
          "",
          1L,
          "b",
          1L,
          "k",
          1_000L,
          "kb",
          1L << 10,
          "m",
          1_000_000L,
          "mb",
          1L << 20,
          "g",
          1_000_000_000L,
          "gb",
          1L << 30);
  private static final BigInteger MAX_LONG = BigInteger.valueOf(Long.MAX_VALUE);

  private NumberTypes() {}

  static DirectiveType<Integer> integer(int min, int max) {
    return clamped(min, max, min, max);
  }

  /**
   * Takes {@code min} to {@code max}, and keeps the nearest of {@code floor} to {@code ceiling}.
   */
  static DirectiveType<Integer> clamped(long min, long max, int floor, int ceiling) {
    return new WordType<>(
        range(floor, ceiling),
        word -> (int) Math.max(floor, Math.min(ceiling, parseInteger(word, min, max))),
        String::valueOf);
  }

  static DirectiveType<Long> longInteger(long min, long max) {
    return new WordType<>(range(min, max), word -> parseInteger(word, min, max), String::valueOf);
  }

  static DirectiveType<Long> size(long minBytes) {
    return new WordType<>(
        minBytes == 0 ? "size" : "size, " + minBytes + " or more",
        word ->
            within(parseSize(word, "argument must be a memory value"), minBytes, Long.MAX_VALUE),
        String::valueOf);
  }

  static DirectiveType<String> sizeOrPercent() {
    return new WordType<>("size or percentage", NumberTypes::parseSizeOrPercent, word -> word);
  }

  static DirectiveType<Integer> permissions() {
    return new WordType<>("octal permissions", NumberTypes::parseOctal, Integer::toOctalString);
  }

  /**
   * Reads a size; one beyond a long is as good as unlimited. Unlike Redis, this refuses a unit
   * without a number, because reading {@code maxmemory gb} as 0 would lift the limit.
   */
  static long parseSize(String word, String reason) throws BadValueException {
    String lowerCase = ByteStrings.lowerCase(word);
    Matcher size = SIZE.matcher(lowerCase);
    Long unit = size.matches() ? UNITS.get(size.group(2)) : null;
    if (unit == null) {
      throw new BadValueException(reason, word, sizeAdvice(lowerCase));
    }
    BigInteger bytes = new BigInteger(size.group(1)).multiply(BigInteger.valueOf(unit));
    return bytes.min(MAX_LONG).longValue();
  }

  /** Reads a number inside a list, where Redis allows a plus sign and leading zeros. */
  static long parseElement(String word, long min, long max, String reason)
      throws BadValueException {
    OptionalLong value = word.matches("[+-]?[0-9]{1,30}") ? toLong(word) : OptionalLong.empty();
    if (value.isEmpty() || value.getAsLong() < min || value.getAsLong() > max) {
      throw new BadValueException(reason, word, "expected a whole number, " + range(min, max));
    }
    return value.getAsLong();
  }

  private static long parseInteger(String word, long min, long max) throws BadValueException {
    OptionalLong value = INTEGER.matcher(word).matches() ? toLong(word) : OptionalLong.empty();
    if (value.isEmpty()) {
      throw new BadValueException(
          "argument couldn't be parsed into an integer",
          word,
          "expected a whole number without a unit, " + range(min, max));
    }
    return within(value.getAsLong(), min, max);
  }

  private static OptionalLong toLong(String digits) {
    var value = new BigInteger(digits);
    return value.bitLength() < Long.SIZE
        ? OptionalLong.of(value.longValue())
        : OptionalLong.empty();
  }

  private static long within(long value, long min, long max) throws BadValueException {
    if (value < min || value > max) {
      throw new BadValueException("argument must be between " + min + " and " + max + " inclusive");
    }
    return value;
  }

  private static String parseSizeOrPercent(String word) throws BadValueException {
    if (!word.matches("(0|[1-9][0-9]{0,17})%")) {
      return Long.toString(parseSize(word, "argument must be a memory or percent value"));
    }
    long percent = Long.parseLong(word, 0, word.length() - 1, 10);
    if (percent > 100) {
      throw new BadValueException("percentage argument must be less or equal to 100");
    }
    return percent == 0 ? "0" : word;
  }

  private static int parseOctal(String word) throws BadValueException {
    if (!word.matches("[0-7]{1,20}")) {
      throw new BadValueException("argument couldn't be parsed as an octal number");
    }
    long bits = Long.parseLong(word, 8);
    if (bits >= 1 << 9) {
      throw new BadValueException("argument must be between 0 and 777 inclusive");
    }
    return (int) bits;
  }

  private static String sizeAdvice(String word) {
    if (!word.isEmpty() && UNITS.containsKey(word)) {
      return "the number is missing, as in " + ByteStrings.show("1" + word);
    }
    Matcher size = SIZE_IN_OTHER_WORDS.matcher(word);
    if (size.matches()) {
      var amount = new BigDecimal(size.group(1));
      for (int unit = "kmgt".indexOf(size.group(2)); unit >= 0; unit--) {
        if (unit < 3 && amount.stripTrailingZeros().scale() <= 0) {
          return Spelling.didYouMean(amount.toBigInteger().toString() + "kmg".charAt(unit) + "b");
        }
        amount = amount.multiply(BigDecimal.valueOf(1024));
      }
    }
    return "expected a whole number with an optional unit (k, kb, m, mb, g, gb), as in \"512mb\"";
  }

  private static String range(long min, long max) {
    return max >= Integer.MAX_VALUE ? min + " or more" : min + " to " + max;
  }
}
