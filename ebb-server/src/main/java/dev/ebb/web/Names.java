package dev.ebb.web;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.text.Words;
import java.util.List;

/**
 * Byte strings as people read and type them: plain if they can be, else quoted as in a config file.
 */
final class Names {
  private Names() {}

  static String shown(String bytes) {
    return bytes.matches("[!-~&&[^\"'#]]*") ? bytes : Words.quote(bytes);
  }

  /**
   * The inverse of {@link #shown}. What does not start with a quote is taken as it is, in UTF-8.
   */
  static String typed(String text) throws Words.UnbalancedQuotesException {
    byte[] bytes = text.getBytes(UTF_8);
    List<byte[]> words =
        text.startsWith("\"") ? Words.split(bytes, 0, bytes.length) : List.of(bytes);
    return new String(words.size() == 1 ? words.get(0) : bytes, ISO_8859_1);
  }
}
