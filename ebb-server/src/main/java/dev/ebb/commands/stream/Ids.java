package dev.ebb.commands.stream;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.StreamId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the IDs of entries from arguments. */
final class Ids {
  private static final int MAX_LENGTH = 127;
  private static final int MAX_PLAIN_DIGITS = 18;
  private static final long NOT_PLAIN = -1;

  /** What C's {@code strtoull} takes, less the negative numbers that are written as usual. */
  private static final Pattern LENIENT = Pattern.compile("(?!-[1-9]\\d{0,17}$)\\s*([+-]?)(\\d+)");

  private Ids() {}

  /** An ID, whose sequence is 0 unless it is given. */
  static StreamId at(Call call, int index) {
    return required(parse(call.argument(index), 0));
  }

  /** Checks the arguments from {@code first} to just before {@code end}. */
  static void check(Call call, int first, int end) {
    for (int i = first; i < end; i++) {
      at(call, i);
    }
  }

  /** Also takes {@code -} and {@code +}, for the least and the greatest ID. */
  static StreamId boundAt(Call call, int index, long missingSequence) {
    if (call.is(index, "-")) {
      return StreamId.ZERO;
    }
    return call.is(index, "+")
        ? StreamId.MAX
        : required(parse(call.argument(index), missingSequence));
  }

  /** The first ID in an interval, whose bound is left out if it follows a parenthesis. */
  static StreamId startAt(Call call, int index) {
    StreamId excluded = excludedAt(call, index, 0);
    if (StreamId.MAX.equals(excluded)) {
      throw Errors.of("invalid start ID for the interval");
    }
    return excluded == null ? boundAt(call, index, 0) : excluded.next();
  }

  /** Likewise for the last. */
  static StreamId endAt(Call call, int index) {
    StreamId excluded = excludedAt(call, index, StreamId.MAX.sequence());
    if (StreamId.ZERO.equals(excluded)) {
      throw Errors.of("invalid end ID for the interval");
    }
    return excluded == null ? boundAt(call, index, StreamId.MAX.sequence()) : excluded.previous();
  }

  private static @Nullable StreamId excludedAt(Call call, int index, long missingSequence) {
    Bytes text = call.argument(index);
    return text.length() > 1 && text.byteAt(0) == '('
        ? required(parse(text.range(1, text.length() - 1), missingSequence))
        : null;
  }

  /** Whether the text ends with {@code -*}, which leaves the sequence to the server. */
  static boolean lacksSequence(Bytes text) {
    int dash = dashIn(text);
    return dash == text.length() - 2 && text.byteAt(dash + 1) == '*';
  }

  /** The least ID that such a text can stand for. */
  static StreamId withoutSequence(Bytes text) {
    return required(parse(text.range(0, text.length() - 2), 0));
  }

  private static StreamId required(@Nullable StreamId id) {
    if (id == null) {
      throw Errors.of("Invalid stream ID specified as stream command argument");
    }
    return id;
  }

  /** Returns null for text that is no ID. */
  static @Nullable StreamId parse(Bytes text, long missingSequence) {
    if (text.length() > MAX_LENGTH) {
      return null;
    }
    int dash = dashIn(text);
    boolean whole = dash < text.length();
    long millis = plain(text, 0, dash);
    long sequence = whole ? plain(text, dash + 1, text.length()) : missingSequence;
    if (millis != NOT_PLAIN && (sequence != NOT_PLAIN || !whole)) {
      return new StreamId(millis, sequence);
    }
    String both = text.toLatin1();
    try {
      return new StreamId(
          lenient(both.substring(0, dash)),
          whole ? lenient(both.substring(dash + 1)) : missingSequence);
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static int dashIn(Bytes text) {
    for (int i = 0; i < Math.min(text.length(), MAX_LENGTH); i++) {
      if (text.byteAt(i) == '-') {
        return i;
      }
    }
    return text.length();
  }

  private static long plain(Bytes text, int from, int end) {
    if (from == end || end - from > MAX_PLAIN_DIGITS) {
      return NOT_PLAIN;
    }
    long number = 0;
    for (int i = from; i < end; i++) {
      int digit = text.byteAt(i) - '0';
      if (digit < 0 || digit > 9) {
        return NOT_PLAIN;
      }
      number = 10 * number + digit;
    }
    return number;
  }

  private static long lenient(String text) {
    Matcher number = LENIENT.matcher(text);
    if (!number.matches()) {
      throw new NumberFormatException(text);
    }
    long magnitude = Long.parseUnsignedLong(number.group(2));
    return number.group(1).equals("-") ? -magnitude : magnitude;
  }
}
