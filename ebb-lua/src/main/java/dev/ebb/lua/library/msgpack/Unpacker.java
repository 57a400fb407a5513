package dev.ebb.lua.library.msgpack;

import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.NumberParser;
import dev.ebb.lua.vm.Arguments;
import org.jspecify.annotations.Nullable;

/** Reads MessagePack values. */
final class Unpacker {
  private static final int MAX_DEPTH = 1000;

  private final Arguments args;
  private final LuaString input;
  private int at;

  Unpacker(Arguments args, LuaString input, int offset) {
    this.args = args;
    this.input = input;
    this.at = offset;
  }

  int offset() {
    return at;
  }

  @Nullable Object read(int depth) {
    args.meter().work(4);
    int tag = (int) unsigned(1);
    if (tag < 0x80 || tag >= 0xE0) {
      return (double) (byte) tag;
    }
    if (tag < 0xA0) {
      return table(tag & 0xF, tag < 0x90, depth);
    }
    if (tag < 0xC0) {
      return string(tag & 0x1F);
    }
    return switch (tag) {
      case 0xC0 -> null;
      case 0xC2, 0xC3 -> tag == 0xC3;
      case 0xCA -> (double) Float.intBitsToFloat((int) unsigned(4));
      case 0xCB -> Double.longBitsToDouble(unsigned(8));
      case 0xCC, 0xCD, 0xCE, 0xCF -> NumberParser.unsigned(unsigned(1 << (tag - 0xCC)));
      case 0xD0, 0xD1, 0xD2, 0xD3 -> (double) signed(1 << (tag - 0xD0));
      case 0xD9, 0xDA, 0xDB -> string(unsigned(1 << (tag - 0xD9)));
      case 0xDC, 0xDD -> table(unsigned(2 << (tag - 0xDC)), false, depth);
      case 0xDE, 0xDF -> table(unsigned(2 << (tag - 0xDE)), true, depth);
      default -> throw LuaError.of("Bad data format in input.");
    };
  }

  private LuaTable table(long count, boolean isMap, int depth) {
    if (depth == MAX_DEPTH) {
      throw LuaError.of("stack overflow (MessagePack nested deeper than " + MAX_DEPTH + ")");
    }
    var table = new LuaTable(args.meter());
    args.push(table);
    for (long index = 1; index <= count; index++) {
      Object key = isMap ? read(depth + 1) : Double.valueOf((double) index);
      args.push(key);
      table.set(key, read(depth + 1));
      args.pop();
    }
    args.pop();
    return table;
  }

  private LuaString string(long length) {
    int start = take(length);
    return input.substring(start, at, args.meter());
  }

  private long signed(int size) {
    int spare = Long.SIZE - 8 * size;
    return (unsigned(size) << spare) >> spare;
  }

  private long unsigned(int size) {
    long value = 0;
    for (int from = take(size); from < at; from++) {
      value = (value << 8) | input.at(from);
    }
    return value;
  }

  /** Moves past so many bytes, and returns where they start. */
  private int take(long count) {
    if (count > input.length() - at) {
      throw LuaError.of("Missing bytes in input.");
    }
    at += (int) count;
    return at - (int) count;
  }
}
