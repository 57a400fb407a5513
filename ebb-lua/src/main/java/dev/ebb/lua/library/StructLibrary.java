package dev.ebb.lua.library;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.value.NumberParser;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;

/** The {@code struct} table, which packs values into binary records. An instance reads a format. */
final class StructLibrary {
  private static final int MAX_INTEGER_BYTES = 32;

  private final Arguments args;
  private final LuaString format;
  private int at;
  private boolean bigEndian;
  private int alignment = 1;

  /** The letter of the current field, and its size in bytes. */
  private int option;

  private int size;

  private StructLibrary(Arguments args) {
    this.args = args;
    this.format = args.string(1);
  }

  static LuaTable create(Meter meter) {
    var library = new LuaTable(meter);
    Builtin.define(library, "pack", args -> new StructLibrary(args).pack());
    Builtin.define(library, "unpack", args -> new StructLibrary(args).unpack());
    Builtin.define(library, "size", args -> new StructLibrary(args).totalSize());
    return library;
  }

  private void pack() {
    var out = new Buffer(args.meter());
    int argument = 2;
    while (nextField()) {
      out.repeat(0, paddingAt(out.length()));
      switch (option) {
        case 'x' -> out.add(0);
        case 'f' ->
            out.addInteger(
                Float.floatToRawIntBits((float) args.number(argument++)), size, bigEndian);
        case 'd' ->
            out.addInteger(Double.doubleToRawLongBits(args.number(argument++)), size, bigEndian);
        case 'c', 's' -> packString(out, argument++);
        default ->
            out.addInteger(LuaValues.toUnsignedLong(args.number(argument++)), size, bigEndian);
      }
    }
    args.push(out.build());
  }

  private void packString(Buffer out, int argument) {
    LuaString string = args.string(argument);
    if (string.length() < size) {
      throw args.error(argument + 1, "string too short");
    }
    out.add(string.bytes(), 0, size == 0 ? string.length() : size);
    out.repeat(0, option == 's' ? 1 : 0);
  }

  private void unpack() {
    LuaString data = args.string(2);
    long position = args.longOr(3, 1) - 1;
    if (position == -1) {
      throw args.error(3, "offset must be 1 or greater");
    }
    int results = 0;
    while (nextField()) {
      position += paddingAt(position);
      if (option == 'c' && size == 0) {
        size = takeSize(results--);
      }
      if (position < 0 || size < 0 || position > data.length() - size) {
        throw args.error(2, "data string too short");
      }
      if (!args.hasRoomFor(2)) {
        throw LuaError.of("stack overflow (too many results)");
      }
      if (option != 'x') {
        args.push(read(data, (int) position));
        results++;
      }
      position += size;
    }
    args.pushNumber((double) (position + 1));
  }

  private int takeSize(int lastResult) {
    Double previous =
        lastResult == 0 ? null : LuaValues.toNumber(args.result(lastResult), args.meter());
    if (previous == null) {
      throw LuaError.of("format 'c0' needs a previous size");
    }
    args.pop();
    return previous.intValue();
  }

  private Object read(LuaString data, int from) {
    if (option == 's') {
      int end = from;
      while (end < data.length() && data.at(end) != 0) {
        end++;
      }
      args.meter().scanned((long) end - from);
      if (end == data.length()) {
        throw LuaError.of("unfinished string in data");
      }
      size = end - from + 1;
      return data.substring(from, end, args.meter());
    }
    if (option == 'c') {
      return data.substring(from, from + size, args.meter());
    }
    long bits = 0;
    for (int i = 0; i < size; i++) {
      bits = (bits << 8) | data.at(from + (bigEndian ? i : size - 1 - i));
    }
    int spare = Math.max(0, Long.SIZE - 8 * size);
    return switch (option) {
      case 'f' -> (double) Float.intBitsToFloat((int) bits);
      case 'd' -> Double.longBitsToDouble(bits);
      case 'b', 'h', 'i', 'l' -> (double) ((bits << spare) >> spare);
      default -> NumberParser.unsigned(bits);
    };
  }

  private void totalSize() {
    long total = 0;
    while (nextField()) {
      if (option == 's' || (option == 'c' && size == 0)) {
        throw args.error(1, "option '" + (option == 's' ? "s" : "c0") + "' has no fixed size");
      }
      total += (long) paddingAt(total) + size;
    }
    args.pushNumber((double) total);
  }

  /** Moves to the next field, and obeys the settings on the way. */
  private boolean nextField() {
    while (at < format.length() && format.at(at) != 0) {
      args.meter().work(4);
      option = format.at(at++);
      switch (option) {
        case ' ' -> {}
        case '<', '>' -> bigEndian = option == '>';
        case '!' -> {
          alignment = countOr(Long.BYTES);
          if (Integer.bitCount(alignment) != 1) {
            throw LuaError.of("alignment " + alignment + " is not a power of 2");
          }
        }
        default -> {
          size = readSize();
          return true;
        }
      }
    }
    return false;
  }

  private int readSize() {
    return switch (option) {
      case 's' -> 0;
      case 'b', 'B', 'x' -> 1;
      case 'h', 'H' -> 2;
      case 'f' -> 4;
      case 'l', 'L', 'T', 'd' -> 8;
      case 'c' -> countOr(1);
      case 'i', 'I' -> {
        int bytes = countOr(Integer.BYTES);
        if (bytes > MAX_INTEGER_BYTES) {
          throw LuaError.of(
              "integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
        }
        yield bytes;
      }
      default -> throw args.error(1, "invalid format option '" + (char) option + "'");
    };
  }

  private int countOr(int absent) {
    int start = at;
    long count = 0;
    while (at < format.length() && format.at(at) >= '0' && format.at(at) <= '9') {
      count = 10 * count + format.at(at++) - '0';
      if (count > Integer.MAX_VALUE) {
        throw LuaError.of("integral size overflow");
      }
    }
    return at == start ? absent : (int) count;
  }

  private int paddingAt(long position) {
    if (size == 0 || option == 'c') {
      return 0;
    }
    int unit = Math.min(size, alignment);
    return (int) (unit - (position & (unit - 1))) & (unit - 1);
  }
}
