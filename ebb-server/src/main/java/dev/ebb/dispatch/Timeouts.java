package dev.ebb.dispatch;

import dev.ebb.text.Decimals;
import dev.ebb.text.Integers;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Reads the timeouts of blocking commands, with Redis's errors. 0 stands for no timeout. */
public final class Timeouts {
  private static final BigDecimal MAX_MILLIS = BigDecimal.valueOf(Long.MAX_VALUE);

  private Timeouts() {}

  /** An argument in seconds, which may have a fraction, as milliseconds, rounded up. */
  public static long secondsAt(Call call, int index) {
    long whole = Integers.parseOr(call.argument(index), -1);
    if (whole >= 0 && whole <= Integer.MAX_VALUE) {
      return whole * 1000;
    }
    BigDecimal seconds = Decimals.parse(call.argument(index));
    if (seconds == null) {
      throw Errors.of("timeout is not a float or out of range");
    }
    BigDecimal millis = seconds.movePointRight(3).setScale(0, RoundingMode.CEILING);
    return checked(call, millis.signum() < 0 ? -1 : millis.min(MAX_MILLIS).longValue());
  }

  /** An argument in whole milliseconds. */
  public static long millisAt(Call call, int index) {
    if (!Integers.isInteger(call.argument(index))) {
      throw Errors.of("timeout is not an integer or out of range");
    }
    return checked(call, call.longAt(index));
  }

  private static long checked(Call call, long millis) {
    if (millis < 0) {
      throw Errors.of("timeout is negative");
    }
    if (millis > Long.MAX_VALUE - call.nowMillis()) {
      throw Errors.of("timeout is out of range");
    }
    return millis;
  }
}
