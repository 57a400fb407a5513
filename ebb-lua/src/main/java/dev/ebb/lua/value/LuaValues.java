package dev.ebb.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * What holds for any value. A value is null for nil, a {@link Boolean}, a {@link Double} or a
 * {@link LuaObject}.
 */
public final class LuaValues {
  private LuaValues() {}

  public static boolean isTrue(@Nullable Object value) {
    return value instanceof Boolean flag ? flag : value != null;
  }

  public static String typeName(@Nullable Object value) {
    if (value instanceof LuaObject object) {
      return object.typeName();
    }
    if (value == null) {
      return "nil";
    }
    return value instanceof Double ? "number" : "boolean";
  }

  /** Equality without metamethods. */
  public static boolean rawEquals(@Nullable Object left, @Nullable Object right, Meter meter) {
    if (left instanceof Double x) {
      return right instanceof Double y && x.doubleValue() == y.doubleValue();
    }
    if (left == right) {
      return true;
    }
    if (left instanceof LuaString string) {
      meter.scanned(string.length());
      return string.equals(right);
    }
    return left instanceof Boolean && left.equals(right);
  }

  /** The value if it is a number or a string that spells one, else null. */
  public static @Nullable Double toNumber(@Nullable Object value, Meter meter) {
    if (value instanceof LuaString string) {
      meter.work(string.length());
      return NumberParser.parse(string.bytes());
    }
    return value instanceof Double number ? number : null;
  }

  /** The value if it is a string, its text if it is a number, else null. */
  public static @Nullable LuaString toText(@Nullable Object value) {
    if (value instanceof LuaString string) {
      return string;
    }
    return value instanceof Double number ? LuaString.of(NumberFormats.general(number, 14)) : null;
  }

  /** What {@code tostring} gives for a value that has no metamethod. */
  public static LuaString describe(@Nullable Object value) {
    LuaString text = toText(value);
    return text != null ? text : LuaString.of(value == null ? "nil" : value.toString());
  }

  /** Truncates as C does on x86, where whatever is out of range becomes the least long. */
  public static long toLong(double number) {
    return number < 0x1p63 ? (long) number : Long.MIN_VALUE;
  }

  /** As {@link #toLong}, but numbers from 2^63 up to 2^64 become the bits of an unsigned long. */
  public static long toUnsignedLong(double number) {
    return number >= 0x1p63 ? toLong(number - 0x1p63) ^ Long.MIN_VALUE : toLong(number);
  }
}
