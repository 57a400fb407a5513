package dev.ebb.lua.library.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.value.NumberParser;
import dev.ebb.lua.vm.Arguments;
import java.util.Locale;

/** Reads one JSON text. */
final class JsonDecoder {
  /** The letters that follow a backslash, and what they stand for. */
  static final String ESCAPES = "\"\\/bfnrt";

  static final String ESCAPED = "\"\\/\b\f\n\r\t";

  private final JsonLibrary settings;
  private final Arguments args;
  private final Meter meter;
  private final byte[] text;
  private int at;
  private int depth;

  JsonDecoder(JsonLibrary settings, Arguments args) {
    this.settings = settings;
    this.args = args;
    meter = args.meter();
    text = args.string(1).bytes();
  }

  Object decode() {
    if (text.length >= 2 && (text[0] == 0 || text[1] == 0)) {
      throw LuaError.of("JSON parser does not support UTF-16 or UTF-32");
    }
    meter.scanned(text.length);
    Object value = readValue();
    if (nextSymbol() != 0) {
      throw unexpected("the end");
    }
    return value;
  }

  private Object readValue() {
    meter.work(4);
    int first = nextSymbol();
    if (first == '{' || first == '[') {
      return readContainer(first == '{');
    }
    if (first == 0 || "]}:,".indexOf(first) >= 0) {
      throw unexpected("value");
    }
    return readScalar("value");
  }

  private LuaTable readContainer(boolean isObject) {
    at++;
    if (++depth > settings.maxDecodeDepth()) {
      throw LuaError.of("Found too many nested data structures (" + depth + ") at character " + at);
    }
    var table = new LuaTable(meter);
    if (!isObject && settings.marksArrays) {
      table.setMetatable(settings.arrayMetatable);
    }
    args.push(table);
    char closer = isObject ? '}' : ']';
    if (!accept(closer)) {
      int count = 0;
      do {
        if (isObject) {
          table.set(readKey(), readValue());
        } else {
          table.setAt(++count, readValue());
        }
      } while (accept(','));
      if (!accept(closer)) {
        throw unexpected(isObject ? "comma or object end" : "comma or array end");
      }
    }
    args.pop();
    depth--;
    return table;
  }

  private LuaString readKey() {
    if (nextSymbol() != '"') {
      throw unexpected("object key string");
    }
    LuaString key = readString("object key string");
    if (!accept(':')) {
      throw unexpected("colon");
    }
    return key;
  }

  private Object readScalar(String expected) {
    int first = peek(0);
    if (first == '"') {
      return readString(expected);
    }
    if (acceptWord("true") || acceptWord("false")) {
      return first == 't';
    }
    return acceptWord("null") ? JsonLibrary.NULL : readNumber(expected);
  }

  private Double readNumber(String expected) {
    boolean looksValid = peek(0) == '-' || isDigit(0);
    boolean lenient = settings.decodesInvalidNumbers;
    int digit = peek(0) == '-' ? 1 : 0;
    boolean irregular =
        peek(digit) == '0'
            ? isDigit(digit + 1) || (peek(digit + 1) | 0x20) == 'x'
            : !isDigit(digit) && peek(digit) != '.';
    var parser = new NumberParser(text, at);
    Double number = peek(0) == '.' || (irregular && !lenient) ? null : parser.read();
    if (number == null) {
      boolean numeric = looksValid || (lenient && peek(0) == '+');
      throw complaint(expected, numeric ? "invalid number" : "invalid token", at);
    }
    at = parser.end();
    return number;
  }

  private LuaString readString(String expected) {
    int start = ++at;
    while (peek(0) != '"' && peek(0) != '\\' && peek(0) != 0) {
      at++;
    }
    if (peek(0) == '"') {
      return LuaString.copyOf(text, start, at++, meter);
    }
    var content = new Buffer(meter);
    content.add(text, start, at);
    while (peek(0) != '"') {
      if (peek(0) == 0) {
        throw complaint(expected, "unexpected end of string", at);
      } else if (peek(0) != '\\') {
        content.add(text[at++]);
      } else if (peek(1) == 'u') {
        readCodePoint(content, expected);
      } else if (ESCAPES.indexOf(peek(1)) >= 0) {
        content.add(ESCAPED.charAt(ESCAPES.indexOf(peek(1))));
        at += 2;
      } else {
        throw complaint(expected, "invalid escape code", at);
      }
    }
    at++;
    return content.build();
  }

  private void readCodePoint(Buffer content, String expected) {
    int first = codeUnit(0);
    int second = first >= 0 && Character.isHighSurrogate((char) first) ? codeUnit(6) : -1;
    boolean pair = second >= 0 && Character.isLowSurrogate((char) second);
    if (first < 0 || (!pair && Character.isSurrogate((char) first))) {
      throw complaint(expected, "invalid unicode escape code", at);
    }
    int codePoint = pair ? Character.toCodePoint((char) first, (char) second) : first;
    content.add(new LuaString(Character.toString(codePoint).getBytes(UTF_8)));
    at += pair ? 12 : 6;
  }

  /** The value of the escape with four hexadecimal digits that lies so far ahead, or -1. */
  private int codeUnit(int ahead) {
    int unit = peek(ahead) == '\\' && peek(ahead + 1) == 'u' ? 0 : -1;
    for (int i = 2; i < 6 && unit >= 0; i++) {
      unit = (unit << 4) | Character.digit(peek(ahead + i), 16);
    }
    return unit;
  }

  private LuaError unexpected(String expected) {
    int start = at;
    String found =
        switch (peek(0)) {
          case 0 -> "T_END";
          case '{' -> "T_OBJ_BEGIN";
          case '}' -> "T_OBJ_END";
          case '[' -> "T_ARR_BEGIN";
          case ']' -> "T_ARR_END";
          case ':' -> "T_COLON";
          case ',' -> "T_COMMA";
          default -> {
            Object value = readScalar(expected);
            yield value == JsonLibrary.NULL
                ? "T_NULL"
                : "T_" + LuaValues.typeName(value).toUpperCase(Locale.ROOT);
          }
        };
    return complaint(expected, found, start);
  }

  private static LuaError complaint(String expected, String found, int offset) {
    return LuaError.of(
        "Expected " + expected + " but found " + found + " at character " + (offset + 1));
  }

  private boolean accept(char symbol) {
    boolean found = nextSymbol() == symbol;
    at += found ? 1 : 0;
    return found;
  }

  private boolean acceptWord(String word) {
    for (int i = 0; i < word.length(); i++) {
      if (peek(i) != word.charAt(i)) {
        return false;
      }
    }
    at += word.length();
    return true;
  }

  /** Skips white space, and returns the byte after it. */
  private int nextSymbol() {
    while (peek(0) == ' ' || peek(0) == '\n' || peek(0) == '\t' || peek(0) == '\r') {
      at++;
    }
    return peek(0);
  }

  private boolean isDigit(int ahead) {
    return peek(ahead) >= '0' && peek(ahead) <= '9';
  }

  private int peek(int ahead) {
    return at + ahead < text.length ? text[at + ahead] & 0xFF : 0;
  }
}
