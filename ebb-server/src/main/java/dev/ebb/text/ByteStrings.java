package dev.ebb.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;

/** Conversions of byte strings, which hold one char for each byte. */
public final class ByteStrings {
  private static final int MAX_SHOWN_BYTES = 200;

  private ByteStrings() {}

  public static String fromText(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  public static String toText(String bytes) {
    return new String(bytes.getBytes(ISO_8859_1), UTF_8);
  }

  public static List<String> of(List<byte[]> words) {
    return words.stream().map(word -> new String(word, ISO_8859_1)).toList();
  }

  public static List<String> split(String line) throws Words.UnbalancedQuotesException {
    return of(Words.split(line.getBytes(ISO_8859_1), 0, line.length()));
  }

  public static String lowerCase(String bytes) {
    return bytes.toLowerCase(Locale.ROOT);
  }

  /** The word as a file has to spell it. */
  public static String quoteIfNeeded(String word) {
    return word.matches("[!-~&&[^\"'#\\\\]]+") ? word : Words.quote(word);
  }

  /** The word for an error message, where an invisible character has to show. */
  public static String show(String word) {
    int shown = Math.min(word.length(), MAX_SHOWN_BYTES);
    return Words.quote(word.substring(0, shown)) + (shown < word.length() ? "..." : "");
  }
}
