package dev.ebb.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.random.RandomGenerator;

/**
 * The quoting rules that inline commands and configuration files share.
 *
 * <p>Blanks separate words. Double quotes allow {@code \n \r \t \b \a \xHH}, and a backslash before
 * any other byte stands for that byte. Single quotes allow only {@code \'}. A quote may open in the
 * middle of a word, but its closing quote ends the word.
 */
public final class Words {
  private static final String ESCAPE_LETTERS = "nrtba";
  private static final String ESCAPED_BYTES = "\n\r\t\b\007";

  private final byte[] line;
  private final int end;
  private int position;

  /** A quote is never closed, or its closing quote is not followed by a blank. */
  public static final class UnbalancedQuotesException extends Exception {
    UnbalancedQuotesException() {
      super("unbalanced quotes");
    }
  }

  /**
   * The words of a line that may end in a comment.
   *
   * @param commentStart the index of the comment's {@code #}, or the line's end if there is none
   */
  public record Commented(List<byte[]> words, int commentStart) {}

  private Words(byte[] line, int from, int to) {
    this.line = line;
    this.position = from;
    this.end = to;
  }

  /** Splits {@code line[from, to)} into words, with their quoting removed. */
  public static List<byte[]> split(byte[] line, int from, int to) throws UnbalancedQuotesException {
    var cursor = new Words(line, from, to);
    var words = new ArrayList<byte[]>();
    while (cursor.skipBlanks()) {
      words.add(cursor.word());
    }
    return words;
  }

  /**
   * Like {@link #split}, but stops at a word that starts with an unquoted {@code #}. The exceptions
   * are what Redis reads as values: a second word, as in {@code requirepass #secret}, and the
   * hashes of a {@code user} line.
   */
  public static Commented splitBeforeComment(byte[] line, int from, int to)
      throws UnbalancedQuotesException {
    var cursor = new Words(line, from, to);
    var words = new ArrayList<byte[]>();
    while (cursor.skipBlanks()) {
      if (cursor.peek(0) == '#' && (!takesValueWithHash(words) || cursor.isBlankOrEnd(1))) {
        break;
      }
      words.add(cursor.word());
    }
    return new Commented(words, cursor.position);
  }

  private static boolean takesValueWithHash(List<byte[]> words) {
    return words.size() == 1
        || (!words.isEmpty() && new String(words.get(0), ISO_8859_1).equalsIgnoreCase("user"));
  }

  /** Returns printable ASCII in double quotes, which {@link #split} reads back as {@code word}. */
  public static String quote(byte[] word) {
    var quoted = new StringBuilder(word.length + 2).append('"');
    for (byte b : word) {
      int escape = ESCAPED_BYTES.indexOf(b);
      if (b == '"' || b == '\\') {
        quoted.append('\\').append((char) b);
      } else if (b >= ' ' && b <= '~') {
        quoted.append((char) b);
      } else if (escape >= 0) {
        quoted.append('\\').append(ESCAPE_LETTERS.charAt(escape));
      } else {
        quoted.append("\\x").append(HexFormat.of().toHexDigits(b));
      }
    }
    return quoted.append('"').toString();
  }

  /** Moves to the next word, and says whether there is one. */
  private boolean skipBlanks() {
    while (position < end && isBlankOrEnd(0)) {
      position++;
    }
    return position < end;
  }

  private byte[] word() throws UnbalancedQuotesException {
    var word = new ByteArrayOutputStream();
    while (position < end) {
      int next = line[position++];
      // As in Redis, a form feed or vertical tab is skipped before a word but does not end one.
      if (next == ' ' || next == '\t' || next == '\r' || next == '\n') {
        break;
      }
      if (next == '"' || next == '\'') {
        readQuoted(next, word);
        break;
      }
      word.write(next);
    }
    return word.toByteArray();
  }

  private void readQuoted(int quote, ByteArrayOutputStream word) throws UnbalancedQuotesException {
    while (position < end && peek(0) != quote) {
      int next = line[position++];
      boolean escapes = next == '\\' && (quote == '"' ? position < end : peek(0) == '\'');
      word.write(escapes ? escapedByte() : next);
    }
    if (position == end || !isBlankOrEnd(1)) {
      throw new UnbalancedQuotesException();
    }
    position++;
  }

  private int escapedByte() {
    int letter = line[position++];
    if (letter == 'x' && HexFormat.isHexDigit(peek(0)) && HexFormat.isHexDigit(peek(1))) {
      int value = HexFormat.fromHexDigit(peek(0)) << 4 | HexFormat.fromHexDigit(peek(1));
      position += 2;
      return value;
    }
    int escape = ESCAPE_LETTERS.indexOf(letter);
    return escape >= 0 ? ESCAPED_BYTES.charAt(escape) : letter;
  }

  /** The unsigned byte {@code ahead} of the position, or -1 past the end. */
  private int peek(int ahead) {
    return ahead < end - position ? line[position + ahead] & 0xff : -1;
  }

  private boolean isBlankOrEnd(int ahead) {
    int next = peek(ahead);
    return next == -1 || next == ' ' || (next >= '\t' && next <= '\r');
  }

  /** Like {@link #quote(byte[])}, for a string with one char for each byte. */
  public static String quote(String word) {
    return quote(word.getBytes(StandardCharsets.ISO_8859_1));
  }

  /** A constant as users see it: in lower case, and with hyphens. */
  public static String of(Enum<?> constant) {
    return lowerCase(constant).replace('_', '-');
  }

  public static String lowerCase(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  /** A random name, with two hexadecimal digits for each byte. */
  public static String randomHex(RandomGenerator random, int byteCount) {
    byte[] bytes = new byte[byteCount];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
