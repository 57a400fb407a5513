package dev.ebb.text;

import java.math.BigInteger;
import java.util.stream.IntStream;

/**
 * A number {@code digits * 10^exponent} that reads back as a given double, found by Loitsch's
 * Grisu2. That is nearly always the shortest such number. Where it is not, as for 1e23, it is still
 * the one that Redis replies, which no exact method would give.
 */
record ShortDecimal(long digits, int exponent) {
  private static final int STORED_BITS = 52;
  private static final int LOWEST_BINARY_EXPONENT = -1074;

  /** A fixed-point fraction of this many bits can be multiplied by ten. */
  private static final int MAX_FRACTION_BITS = 60;

  /** Which powers there are decides the last digit of some results. */
  private static final PowerOfTen[] POWERS =
      IntStream.iterate(-348, n -> n <= 340, n -> n + 8)
          .mapToObj(PowerOfTen::nearest)
          .toArray(PowerOfTen[]::new);

  /** {@code 10^decimal} is about {@code bits * 2^binary}, with all 64 bits in use. */
  private record PowerOfTen(int decimal, long bits, int binary) {
    static PowerOfTen nearest(int decimal) {
      BigInteger power = BigInteger.TEN.pow(Math.abs(decimal));
      int scale = decimal < 0 ? power.bitLength() + 2 * Long.SIZE : 0;
      BigInteger scaled = decimal < 0 ? BigInteger.ONE.shiftLeft(scale).divide(power) : power;
      int excess = scaled.bitLength() - Long.SIZE;
      long bits = scaled.shiftRight(excess - 1).add(BigInteger.ONE).shiftRight(1).longValue();
      return new PowerOfTen(decimal, bits, excess - scale);
    }

    /** The upper half of the unsigned product, rounded. */
    long times(long factor) {
      long upper = Math.multiplyHigh(bits, factor) + factor + (factor < 0 ? bits : 0);
      return upper + ((bits * factor) >>> (Long.SIZE - 1));
    }
  }

  /** For a value that is finite and above zero. */
  static ShortDecimal of(double value) {
    int binary = Math.max(Math.getExponent(value) - STORED_BITS, LOWEST_BINARY_EXPONENT);
    long significand = (long) Math.scalb(value, -binary);
    int spare = Long.numberOfLeadingZeros(significand);
    long exact = significand << spare;
    long halfGapAbove = 1L << (spare - 1);
    long halfGapBelow = significand == 1L << STORED_BITS ? halfGapAbove / 2 : halfGapAbove;

    int productExponent = binary - spare + Long.SIZE;
    PowerOfTen power = firstPowerFrom(-MAX_FRACTION_BITS - productExponent);
    // All between these two read back as the value, whichever way the products were rounded.
    long high = power.times(exact + halfGapAbove) - 1;
    long low = power.times(exact - halfGapBelow) + 1;
    int fractionBits = -(productExponent + power.binary);
    return cut(high, fractionBits, -power.decimal, high - low, high - power.times(exact));
  }

  private static PowerOfTen firstPowerFrom(int binary) {
    int low = 0;
    for (int high = POWERS.length - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (POWERS[middle].binary < binary) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return POWERS[low];
  }

  /**
   * Keeps as few digits of an unsigned fixed-point number as lose no more than {@code slack}.
   *
   * @param ideal the loss that would give the double's own value
   */
  private static ShortDecimal cut(
      long number, int fractionBits, int exponent, long slack, long ideal) {
    long one = 1L << fractionBits;
    long digits = number >>> fractionBits;
    long lost = number & (one - 1);
    long unit = one;
    if (!isBelow(slack, lost)) {
      while (!isBelow(slack - lost, digits % 10 * unit)) {
        lost += digits % 10 * unit;
        digits /= 10;
        unit *= 10;
        exponent++;
      }
    } else {
      do {
        digits = digits * 10 + ((lost * 10) >>> fractionBits);
        lost = (lost * 10) & (one - 1);
        slack *= 10;
        ideal *= 10;
        exponent--;
      } while (!isBelow(lost, slack));
    }
    // Of the numbers with this many digits, take the one nearest to the value.
    while (isBelow(lost, ideal)
        && isBelow(unit >>> 1, ideal - lost)
        && !isBelow(slack - lost, unit)) {
      digits--;
      lost += unit;
    }
    return new ShortDecimal(digits, exponent);
  }

  private static boolean isBelow(long first, long second) {
    return Long.compareUnsigned(first, second) < 0;
  }
}
