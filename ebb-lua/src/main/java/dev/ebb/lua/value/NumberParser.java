package dev.ebb.lua.value;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.jspecify.annotations.Nullable;

/** Reads numbers in the spellings of C's {@code strtod}: decimal, hexadecimal, inf and nan. */
public final class NumberParser {
  private static final int EXACT_DIGITS = 18;

  private final byte[] text;
  private int at;

  public NumberParser(byte[] text, int from) {
    this.text = text;
    this.at = from;
  }

  /** The number that the text spells, with white space around it at most, or null. */
  public static @Nullable Double parse(byte[] text) {
    var parser = new NumberParser(text, 0);
    parser.skipSpace();
    Double number = parser.read();
    parser.skipSpace();
    return parser.peek(0) == 0 ? number : null;
  }

  /** As {@link #parse} for a whole number in another base, with the wrapping of {@code strtoul}. */
  public static @Nullable Double parse(byte[] text, int base) {
    var parser = new NumberParser(text, 0);
    parser.skipSpace();
    boolean negative = parser.readSign();
    if (base == 16 && parser.isAtHexadecimal()) {
      parser.at += 2;
    }
    int start = parser.at;
    long value = 0;
    boolean overflow = false;
    for (int digit; (digit = Character.digit(parser.peek(0), base)) >= 0; parser.at++) {
      overflow |= Long.compareUnsigned(value, Long.divideUnsigned(-1L - digit, base)) > 0;
      value = value * base + digit;
    }
    boolean hasDigits = parser.at > start;
    parser.skipSpace();
    if (!hasDigits || parser.peek(0) != 0) {
      return null;
    }
    return overflow ? 0x1p64 : unsigned(negative ? -value : value);
  }

  public static double unsigned(long bits) {
    return bits >= 0 ? (double) bits : 2.0 * (double) ((bits >>> 1) | (bits & 1));
  }

  public static boolean isSpace(int character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
  }

  /** Where the number that was read ends. */
  public int end() {
    return at;
  }

  /** Reads the longest number that starts here; null if none does. */
  public @Nullable Double read() {
    boolean negative = readSign();
    Double magnitude = readMagnitude();
    if (magnitude == null || !negative) {
      return magnitude;
    }
    return -magnitude;
  }

  private @Nullable Double readMagnitude() {
    int start = at;
    if (isAtHexadecimal()) {
      at += 2;
      skipMantissa(16);
      return Double.parseDouble(skipExponent('p') ? since(start) : since(start) + "p0");
    }
    if (!isAtMantissa(0, 10)) {
      if (skipWord("infinity") || skipWord("inf")) {
        return Double.POSITIVE_INFINITY;
      }
      return skipWord("nan") ? Double.valueOf(Double.NaN) : null;
    }
    long whole = 0;
    for (; peek(0) >= '0' && peek(0) <= '9'; at++) {
      whole = whole * 10 + (peek(0) - '0');
    }
    int wholeEnd = at;
    skipMantissa(10);
    if (!skipExponent('e') && at == wholeEnd && at - start <= EXACT_DIGITS) {
      return (double) whole;
    }
    return Double.parseDouble(since(start));
  }

  private boolean isAtHexadecimal() {
    return peek(0) == '0' && (peek(1) | 0x20) == 'x' && isAtMantissa(2, 16);
  }

  private boolean isAtMantissa(int ahead, int base) {
    return Character.digit(peek(peek(ahead) == '.' ? ahead + 1 : ahead), base) >= 0;
  }

  private void skipMantissa(int base) {
    skipDigits(base);
    if (peek(0) == '.') {
      at++;
      skipDigits(base);
    }
  }

  private boolean skipExponent(char letter) {
    int digitsAhead = peek(1) == '+' || peek(1) == '-' ? 2 : 1;
    if ((peek(0) | 0x20) != letter || Character.digit(peek(digitsAhead), 10) < 0) {
      return false;
    }
    at += digitsAhead;
    skipDigits(10);
    return true;
  }

  private boolean skipWord(String word) {
    for (int i = 0; i < word.length(); i++) {
      if ((peek(i) | 0x20) != word.charAt(i)) {
        return false;
      }
    }
    at += word.length();
    return true;
  }

  private void skipDigits(int base) {
    while (Character.digit(peek(0), base) >= 0) {
      at++;
    }
  }

  private void skipSpace() {
    while (isSpace(peek(0))) {
      at++;
    }
  }

  private boolean readSign() {
    int sign = peek(0);
    at += sign == '-' || sign == '+' ? 1 : 0;
    return sign == '-';
  }

  private String since(int start) {
    return new String(text, start, at - start, ISO_8859_1);
  }

  private int peek(int ahead) {
    return at + ahead < text.length ? text[at + ahead] & 0xFF : 0;
  }
}
