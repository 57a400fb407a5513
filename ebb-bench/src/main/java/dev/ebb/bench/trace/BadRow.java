package dev.ebb.bench.trace;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;

/** What is wrong with a row, for the reader that knows its line. */
final class BadRow extends RuntimeException {
  private static final int MAX_QUOTED = 40;

  BadRow(String problem) {
    super(problem);
  }

  BadRow(String what, String value, String problem) {
    this(String.format(Locale.ROOT, "%s '%s' %s", what, shortened(value), problem));
  }

  private static String shortened(String bytes) {
    String value = new String(bytes.getBytes(ISO_8859_1), UTF_8);
    return value.length() > MAX_QUOTED ? value.substring(0, MAX_QUOTED) + "..." : value;
  }
}
