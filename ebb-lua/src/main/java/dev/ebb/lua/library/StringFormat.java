package dev.ebb.lua.library;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.NumberFormats;
import dev.ebb.lua.vm.Arguments;
import java.util.Locale;

/** One call of {@code string.format}. */
final class StringFormat {
  private static final String FLAGS = "-+ #0";
  private static final int UNSET = -1;

  /** From this length on, Lua copies a string whole, with any zero bytes in it. */
  private static final int LONG_STRING = 100;

  private final Arguments args;
  private final LuaString format;
  private final Buffer out;
  private int at;
  private int argument = 1;
  private String flags = "";
  private int width;
  private int precision;

  StringFormat(Arguments args) {
    this.args = args;
    format = args.string(1);
    out = new Buffer(args.meter());
  }

  void run() {
    args.meter().work(format.length());
    while (at < format.length()) {
      int next = format.at(at++);
      if (next != '%') {
        out.add(next);
      } else if (peek() == '%') {
        out.add(format.at(at++));
      } else {
        if (++argument > args.count()) {
          throw args.error(argument, "no value");
        }
        readModifiers();
        convert((char) peek());
        at++;
      }
    }
    args.push(out.build());
  }

  private void readModifiers() {
    flags = "";
    while (FLAGS.indexOf(peek()) >= 0) {
      flags += (char) format.at(at++);
      if (flags.length() > FLAGS.length()) {
        throw LuaError.of("invalid format (repeated flags)");
      }
    }
    width = readTwoDigits();
    precision = UNSET;
    if (peek() == '.') {
      at++;
      precision = readTwoDigits();
    }
    if (isAtDigit()) {
      throw LuaError.of("invalid format (width or precision too long)");
    }
  }

  private int readTwoDigits() {
    int value = 0;
    for (int digits = 0; digits < 2 && isAtDigit(); digits++) {
      value = 10 * value + format.at(at++) - '0';
    }
    return value;
  }

  private void convert(char conversion) {
    switch (conversion) {
      case 'd', 'i' -> signed(LuaValues.toLong(args.number(argument)));
      case 'u' -> unsigned(10, "");
      case 'o' -> unsigned(8, "0");
      case 'x' -> unsigned(16, "0x");
      case 'X' -> unsigned(16, "0X");
      case 'e', 'E', 'f', 'g', 'G' -> floating(conversion);
      case 'c' -> character(args.integer(argument) & 0xFF);
      case 's' -> string(args.string(argument));
      case 'q' -> quoted(args.string(argument));
      default ->
          throw LuaError.of(
              "invalid option '%" + (conversion == 0 ? "" : conversion) + "' to 'format'");
    }
  }

  private void signed(long value) {
    padded(
        sign(value < 0), toPrecision(Long.toUnsignedString(Math.abs(value))), precision == UNSET);
  }

  private void unsigned(int base, String marker) {
    long value = LuaValues.toUnsignedLong(args.number(argument));
    String digits = toPrecision(Long.toUnsignedString(value, base));
    boolean marked = has('#') && (base == 8 ? !digits.startsWith("0") : value != 0);
    String cased = marker.equals("0X") ? digits.toUpperCase(Locale.ROOT) : digits;
    padded(marked ? marker : "", cased, precision == UNSET);
  }

  private String toPrecision(String digits) {
    if (precision == 0 && digits.equals("0")) {
      return "";
    }
    return precision > digits.length() ? "0".repeat(precision - digits.length()) + digits : digits;
  }

  private void floating(char conversion) {
    double value = args.number(argument);
    char lower = Character.toLowerCase(conversion);
    String text = NumberFormats.format(value, lower, precision == UNSET ? 6 : precision, has('#'));
    boolean negative = text.startsWith("-");
    String digits = negative ? text.substring(1) : text;
    String cased = lower == conversion ? digits : digits.toUpperCase(Locale.ROOT);
    padded(sign(negative), cased, Double.isFinite(value));
  }

  private void character(int code) {
    if (code != 0) {
      padded("", String.valueOf((char) code), false);
    } else if (!has('-')) {
      out.repeat(' ', width - 1);
    }
  }

  private void string(LuaString string) {
    if (precision == UNSET && string.length() >= LONG_STRING) {
      out.add(string);
      return;
    }
    int length = string.lengthToZero(precision == UNSET ? LONG_STRING : precision);
    padded("", new String(string.bytes(), 0, length, ISO_8859_1), false);
  }

  private void quoted(LuaString string) {
    out.add('"');
    for (byte next : string.bytes()) {
      switch (next) {
        case '"', '\\', '\n' -> out.add("\\" + (char) next);
        case '\r' -> out.add("\\r");
        case 0 -> out.add("\\000");
        default -> out.add(next);
      }
    }
    out.add('"');
  }

  private String sign(boolean negative) {
    if (negative || has('+')) {
      return negative ? "-" : "+";
    }
    return has(' ') ? " " : "";
  }

  private void padded(String prefix, String text, boolean mayUseZeros) {
    int padding = width - prefix.length() - text.length();
    boolean after = has('-');
    boolean zeros = !after && mayUseZeros && has('0');
    out.repeat(' ', after || zeros ? 0 : padding);
    out.add(prefix);
    out.repeat('0', zeros ? padding : 0);
    out.add(text);
    out.repeat(' ', after ? padding : 0);
  }

  private boolean has(char flag) {
    return flags.indexOf(flag) >= 0;
  }

  private boolean isAtDigit() {
    return peek() >= '0' && peek() <= '9';
  }

  private int peek() {
    return at < format.length() ? format.at(at) : 0;
  }
}
