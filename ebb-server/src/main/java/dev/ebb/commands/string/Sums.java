package dev.ebb.commands.string;

import dev.ebb.dispatch.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.text.Decimals;
import java.math.BigDecimal;

/** Adds to a counter, in a string or in a field, and refuses a result that it cannot hold. */
public final class Sums {
  private Sums() {}

  public static long of(long value, long increment) {
    long sum = value + increment;
    if (increment < 0 ? sum > value : sum < value) {
      throw Errors.of("increment or decrement would overflow");
    }
    return sum;
  }

  /** The sum as the text to store. */
  public static Bytes of(BigDecimal value, BigDecimal increment) {
    BigDecimal sum = value.add(increment);
    if (!Decimals.isFinite(value) || !Decimals.isFinite(increment) || !Decimals.isFinite(sum)) {
      throw Errors.of("increment would produce NaN or Infinity");
    }
    return Bytes.ofLatin1(Decimals.format(sum));
  }
}
