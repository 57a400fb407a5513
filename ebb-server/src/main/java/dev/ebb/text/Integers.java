package dev.ebb.text;

import dev.ebb.store.bytes.Bytes;

/** 64-bit integers in the one decimal form that Redis accepts: no plus, blank or leading zero. */
public final class Integers {
  /** The length of {@link Long#MIN_VALUE} in decimal. */
  public static final int MAX_LENGTH = 20;

  /** The answer for text that is no integer, and for the one integer that equals it. */
  private static final long DOUBTFUL = Long.MIN_VALUE;

  private static final Bytes MIN_VALUE_TEXT = Bytes.ofLatin1(Long.toString(Long.MIN_VALUE));

  private Integers() {}

  public static boolean isInteger(Bytes text) {
    return parseOr(text, DOUBTFUL) != DOUBTFUL || text.contentEquals(MIN_VALUE_TEXT);
  }

  /** The value of the text, or {@code otherwise} if it is not an integer. */
  public static long parseOr(Bytes text, long otherwise) {
    int length = text.length();
    if (length == 0 || length > MAX_LENGTH) {
      return otherwise;
    }
    boolean negative = text.byteAt(0) == '-';
    int first = negative ? 1 : 0;
    if (first == length || (text.byteAt(first) == '0' && length > 1)) {
      return otherwise;
    }
    // Counts downward, because the negative range is the larger.
    long negated = 0;
    for (int i = first; i < length; i++) {
      int digit = text.byteAt(i) - '0';
      if (digit < 0 || digit > 9 || negated < Long.MIN_VALUE / 10) {
        return otherwise;
      }
      negated = negated * 10 - digit;
      if (negated > 0) {
        return otherwise;
      }
    }
    if (negative) {
      return negated;
    }
    return negated == Long.MIN_VALUE ? otherwise : -negated;
  }

  /** Writes a value at {@code target[at]}, and returns the index after it. */
  public static int format(long value, byte[] target, int at) {
    if (value >= 0 && value < 10) {
      target[at] = (byte) ('0' + value);
      return at + 1;
    }
    if (value >= 0 && value < 100) {
      target[at] = (byte) ('0' + (int) value / 10);
      target[at + 1] = (byte) ('0' + (int) value % 10);
      return at + 2;
    }
    return formatAny(value, target, at);
  }

  private static int formatAny(long value, byte[] target, int at) {
    long negated = value < 0 ? value : -value;
    int digits = 1;
    for (long bound = -10; digits < MAX_LENGTH - 1 && negated <= bound; bound *= 10) {
      digits++;
    }
    int end = at + digits + (value < 0 ? 1 : 0);
    target[at] = '-';
    int index = end;
    // Each division waits for the one before it, and every logged deadline has 13 digits.
    for (; negated <= -100; negated /= 100) {
      int pair = (int) -(negated % 100);
      target[--index] = (byte) ('0' + pair % 10);
      target[--index] = (byte) ('0' + pair / 10);
    }
    int rest = (int) -negated;
    target[--index] = (byte) ('0' + rest % 10);
    if (rest >= 10) {
      target[--index] = (byte) ('0' + rest / 10);
    }
    return end;
  }
}
