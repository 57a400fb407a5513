package dev.ebb.commands.stream;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.dispatch.Timeouts;

/** The arguments of XREAD and XREADGROUP. */
final class ReadOptions {
  static final long UNTOLD = -1;

  long limit = Long.MAX_VALUE;
  long timeoutMillis = UNTOLD;
  long claimIdleMillis = UNTOLD;
  boolean acknowledged;

  /** The index of the group's name, which the consumer's follows, or 0. */
  int group;

  int firstKey;
  int keyCount;

  ReadOptions(Call call, boolean forGroup) {
    for (int i = 1; firstKey == 0; i++) {
      int following = call.count() - i - 1;
      if (following < 0) {
        throw Errors.syntax();
      } else if (following > 0 && call.is(i, "STREAMS")) {
        locateKeys(call, i + 1, forGroup);
      } else if (following > 0 && call.is(i, "BLOCK")) {
        timeoutMillis = Timeouts.millisAt(call, ++i);
      } else if (following > 0 && call.is(i, "COUNT")) {
        long count = call.longAt(++i);
        limit = count > 0 ? count : Long.MAX_VALUE;
      } else if (following > 1 && isGroupOption(call, i, "GROUP", forGroup)) {
        group = i + 1;
        i += 2;
      } else if (following > 0 && isGroupOption(call, i, "CLAIM", forGroup)) {
        claimIdleMillis =
            Streams.longAt(call, ++i, "min-idle-time is not an integer or out of range");
        if (claimIdleMillis < 0) {
          throw Errors.of("min-idle-time must be a positive integer");
        }
      } else if (isGroupOption(call, i, "NOACK", forGroup)) {
        acknowledged = true;
      } else {
        throw Errors.syntax();
      }
    }
    if (forGroup && group == 0) {
      throw Errors.of("Missing GROUP option for XREADGROUP");
    }
  }

  private static boolean isGroupOption(Call call, int index, String option, boolean forGroup) {
    boolean matches = call.is(index, option);
    if (matches && !forGroup) {
      throw Errors.of(
          "The " + option + " option is only supported by XREADGROUP. You called XREAD instead.");
    }
    return matches;
  }

  private void locateKeys(Call call, int first, boolean forGroup) {
    if ((call.count() - first) % 2 != 0) {
      throw Errors.of(
          "Unbalanced '%s' list of streams: for each stream key an %s must be specified."
              .formatted(call.command().name(), forGroup ? "ID or '>'" : "ID, '+', or '$'"));
    }
    firstKey = first;
    keyCount = (call.count() - first) / 2;
  }

  boolean claims() {
    return claimIdleMillis != UNTOLD;
  }
}
