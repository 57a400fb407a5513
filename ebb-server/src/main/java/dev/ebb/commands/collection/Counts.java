package dev.ebb.commands.collection;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.text.Integers;

/** Reads the arguments that count elements, with Redis's errors. */
public final class Counts {
  private Counts() {}

  /** One message answers both a number that is too low and text that is no number. */
  public static long atLeast(Call call, int index, long least, String message) {
    long count = Integers.parseOr(call.argument(index), Long.MIN_VALUE);
    if (count < least) {
      throw Errors.of(message);
    }
    return count;
  }

  /** The count of a pop, which may be 0. */
  public static long notNegative(Call call, int index) {
    return atLeast(call, index, 0, "value is out of range, must be positive");
  }

  /** A count whose sign has a meaning of its own, and which can therefore be negated. */
  public static long signed(Call call, int index) {
    long count = call.longAt(index);
    if (count == Long.MIN_VALUE) {
      throw Errors.of(
          "value is out of range, value must between %d and %d"
              .formatted(-Long.MAX_VALUE, Long.MAX_VALUE));
    }
    return count;
  }

  /** Reads {@code [LIMIT limit]} up to the last argument, where 0 means no limit. */
  public static long limitFrom(Call call, int index) {
    long limit = 0;
    for (int i = index; i < call.count(); i += 2) {
      if (!call.is(i, "LIMIT") || i + 1 == call.count()) {
        throw Errors.syntax();
      }
      limit = atLeast(call, i + 1, 0, "LIMIT can't be negative");
    }
    return limit == 0 ? Long.MAX_VALUE : limit;
  }
}
