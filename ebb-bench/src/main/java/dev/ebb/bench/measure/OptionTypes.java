package dev.ebb.bench.measure;

import dev.ebb.store.bytes.HashSlots;
import java.math.BigDecimal;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The kinds of value that options take, each with its range. */
public final class OptionTypes {
  private OptionTypes() {}

  private abstract static class WholeNumber implements ITypeConverter<Integer> {
    private final int least;
    private final int most;

    WholeNumber(int least, int most) {
      this.least = least;
      this.most = most;
    }

    @Override
    public Integer convert(String text) {
      long number = text.matches("[0-9]{1,18}") ? Long.parseLong(text) : -1;
      if (number < least || number > most) {
        throw new TypeConversionException(
            "'" + text + "' is not a whole number from " + least + " to " + most);
      }
      return (int) number;
    }
  }

  /** From 1 to a billion. */
  public static final class Count extends WholeNumber {
    Count() {
      super(1, 1_000_000_000);
    }
  }

  static final class SmallCount extends WholeNumber {
    SmallCount() {
      super(1, 512);
    }
  }

  static final class Rate extends WholeNumber {
    Rate() {
      super(100, 1_000_000);
    }
  }

  static final class Port extends WholeNumber {
    Port() {
      super(1, 65_535);
    }
  }

  /** A resharding moves so many twice. */
  static final class Slots extends WholeNumber {
    Slots() {
      super(1, HashSlots.COUNT / 2);
    }
  }

  /** Seconds on the command line, milliseconds in the program. */
  static final class Seconds implements ITypeConverter<Long> {
    private static final long MOST_MILLIS = 600_000;

    @Override
    public Long convert(String text) {
      long millis =
          text.matches("[0-9]{1,9}(\\.[0-9]+)?")
              ? new BigDecimal(text).movePointRight(3).longValue()
              : 0;
      if (millis < 1 || millis > MOST_MILLIS) {
        throw new TypeConversionException(
            "'" + text + "' is not a number of seconds from 0.001 to " + MOST_MILLIS / 1_000);
      }
      return millis;
    }
  }
}
