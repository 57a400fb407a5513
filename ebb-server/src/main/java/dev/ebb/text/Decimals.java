package dev.ebb.text;

import dev.ebb.store.bytes.Bytes;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The numbers of INCRBYFLOAT and its kin. They have the spellings and the range of the 80-bit
 * floats that Redis uses, but are exact, so 0.1 added ten times is 1. The range also bounds the
 * work: no sum has more than some tens of thousands of digits.
 */
public final class Decimals {
  /** The largest finite number, which is that of an 80-bit float. */
  public static final BigDecimal MAX = new BigDecimal("1.18973149535723176502e4932");

  /** Stands for infinity, which Redis reads but refuses as a result. */
  private static final BigDecimal INFINITY = new BigDecimal("1e4933");

  /** Anything smaller would round to zero in an 80-bit float, and is refused. */
  private static final BigDecimal MIN = new BigDecimal("1.8225997659412373013e-4951");

  static final int MAX_TEXT_BYTES = 5 * 1024 - 1;
  private static final int FRACTION_DIGITS = 17;

  /** With an exponent beyond this, no digits that fit the text bring a number back into range. */
  private static final BigInteger MAX_EXPONENT = BigInteger.valueOf(40_000);

  static final Pattern INFINITE = Pattern.compile("(?i)[+-]?inf(?:inity)?");
  static final Pattern DECIMAL =
      Pattern.compile("(?i)([+-]?)(?=\\.?\\d)(\\d*+)\\.?(\\d*+)(?:e([+-]?\\d++))?");
  static final Pattern HEXADECIMAL =
      Pattern.compile(
          "(?i)([+-]?)0x(?=\\.?\\p{XDigit})(\\p{XDigit}*+)\\.?(\\p{XDigit}*+)(?:p([+-]?\\d++))?");

  private Decimals() {}

  /** The value of the text, which may be infinite, or null if it is no number within range. */
  public static @Nullable BigDecimal parse(Bytes bytes) {
    if (bytes.length() > MAX_TEXT_BYTES) {
      return null;
    }
    String text = bytes.toLatin1();
    Matcher parts = DECIMAL.matcher(text);
    if (parts.matches()) {
      return valueOf(parts, 10);
    }
    if (parts.usePattern(HEXADECIMAL).matches()) {
      return valueOf(parts, 16);
    }
    if (INFINITE.matcher(text).matches()) {
      return text.startsWith("-") ? INFINITY.negate() : INFINITY;
    }
    return null;
  }

  private static @Nullable BigDecimal valueOf(Matcher parts, int radix) {
    String fraction = parts.group(3);
    BigInteger digits = new BigInteger(parts.group(1) + parts.group(2) + fraction, radix);
    if (digits.signum() == 0) {
      return BigDecimal.ZERO;
    }
    BigInteger exponent = parts.group(4) == null ? BigInteger.ZERO : new BigInteger(parts.group(4));
    if (exponent.abs().compareTo(MAX_EXPONENT) > 0) {
      return null;
    }
    BigDecimal value =
        radix == 10
            ? new BigDecimal(digits, fraction.length() - exponent.intValue())
            : timesPowerOfTwo(digits, exponent.intValue() - 4 * fraction.length());
    return isFinite(value) && value.abs().compareTo(MIN) >= 0 ? value : null;
  }

  private static BigDecimal timesPowerOfTwo(BigInteger digits, int exponent) {
    return exponent >= 0
        ? new BigDecimal(digits.shiftLeft(exponent))
        : new BigDecimal(digits.multiply(BigInteger.valueOf(5).pow(-exponent)), -exponent);
  }

  public static boolean isFinite(BigDecimal value) {
    return value.abs().compareTo(MAX) <= 0;
  }

  /** A finite number without an exponent, to 17 places, with no zeros at the end of them. */
  public static String format(BigDecimal value) {
    String text = value.setScale(FRACTION_DIGITS, RoundingMode.HALF_EVEN).toPlainString();
    int end = text.length();
    while (text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end);
  }
}
