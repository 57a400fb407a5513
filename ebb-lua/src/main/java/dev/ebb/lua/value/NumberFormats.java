package dev.ebb.lua.value;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * Writes numbers as C's {@code printf} does. Java's formatter rounds the shortest decimal form, and
 * C the exact value, so their last digits differ.
 */
public final class NumberFormats {
  private NumberFormats() {}

  /** {@code %g}, with a precision of at least 1. */
  public static String general(double number, int precision) {
    long whole = (long) number;
    if (whole != 0 && (double) whole == number && Math.abs(number) < 1e14 && precision >= 14) {
      return Long.toString(whole);
    }
    return format(number, 'g', precision, false);
  }

  /**
   * Writes a number without padding.
   *
   * @param conversion e, f or g
   * @param alternate the flag {@code #}: always a point, and for g the zeros at the end too
   */
  public static String format(double number, char conversion, int precision, boolean alternate) {
    String sign = Double.doubleToRawLongBits(number) < 0 ? "-" : "";
    if (!Double.isFinite(number)) {
      return sign + (Double.isNaN(number) ? "nan" : "inf");
    }
    var exact = new BigDecimal(Math.abs(number));
    if (conversion == 'f') {
      return sign + fixed(exact, precision, alternate);
    }
    int digits = conversion == 'e' ? precision + 1 : Math.max(1, precision);
    BigDecimal rounded = exact.round(new MathContext(digits, RoundingMode.HALF_EVEN));
    int exponent = rounded.precision() - rounded.scale() - 1;
    boolean scientific = conversion == 'e' || exponent < -4 || exponent >= digits;
    BigDecimal mantissa = scientific ? rounded.scaleByPowerOfTen(-exponent) : rounded;
    String text =
        conversion == 'g' && !alternate
            ? mantissa.stripTrailingZeros().toPlainString()
            : fixed(mantissa, digits - 1 - (scientific ? 0 : exponent), alternate);
    if (!scientific) {
      return sign + text;
    }
    int size = Math.abs(exponent);
    return sign + text + (exponent < 0 ? "e-" : "e+") + (size < 10 ? "0" : "") + size;
  }

  private static String fixed(BigDecimal value, int places, boolean alwaysPoint) {
    String text = value.setScale(places, RoundingMode.HALF_EVEN).toPlainString();
    return alwaysPoint && places == 0 ? text + "." : text;
  }
}
