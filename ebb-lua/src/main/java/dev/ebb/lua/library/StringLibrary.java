package dev.ebb.lua.library;

import dev.ebb.lua.library.pattern.Searches;
import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import dev.ebb.lua.vm.Closure;

/** The {@code string} table. */
final class StringLibrary {
  private StringLibrary() {}

  static LuaTable create(Meter meter) {
    var library = new LuaTable(meter);
    Builtin.define(library, "len", args -> args.pushNumber(args.string(1).length()));
    Builtin.define(library, "sub", StringLibrary::substring);
    Builtin.define(library, "byte", StringLibrary::codes);
    Builtin.define(library, "char", StringLibrary::fromCodes);
    Builtin.define(library, "rep", StringLibrary::repeat);
    Builtin.define(library, "reverse", StringLibrary::reverse);
    Builtin.define(library, "lower", args -> swapCase(args, 'A', 'Z'));
    Builtin.define(library, "upper", args -> swapCase(args, 'a', 'z'));
    Builtin.define(library, "format", args -> new StringFormat(args).run());
    Builtin.define(library, "dump", StringLibrary::dump);
    Searches.install(library);
    return library;
  }

  private static void substring(Arguments args) {
    LuaString string = args.string(1);
    long first = Math.max(1, Searches.absolute(LuaValues.toLong(args.number(2)), string));
    long last = Math.min(string.length(), Searches.absolute(args.longOr(3, -1), string));
    args.push(
        first > last
            ? LuaString.EMPTY
            : string.substring((int) first - 1, (int) last, args.meter()));
  }

  private static void codes(Arguments args) {
    LuaString string = args.string(1);
    long start = Searches.absolute(args.longOr(2, 1), string);
    long first = Math.max(1, start);
    long last = Math.min(string.length(), Searches.absolute(args.longOr(3, start), string));
    if (!args.hasRoomFor(last - first + 1)) {
      throw LuaError.of("stack overflow (string slice too long)");
    }
    for (long position = first; position <= last; position++) {
      args.meter().work(1);
      args.pushNumber(string.at((int) position - 1));
    }
  }

  private static void fromCodes(Arguments args) {
    byte[] bytes = LuaString.allocate(args.count(), args.meter());
    for (int at = 0; at < bytes.length; at++) {
      int code = args.integer(at + 1);
      if (code < 0 || code > 255) {
        throw args.error(at + 1, "invalid value");
      }
      bytes[at] = (byte) code;
    }
    args.push(new LuaString(bytes));
  }

  /** As in Redis, the result cannot be loaded: no source text starts with an escape character. */
  private static void dump(Arguments args) {
    if (!(args.function(1) instanceof Closure closure)) {
      throw LuaError.of("unable to dump given function");
    }
    var dump = new Buffer(args.meter());
    dump.add("\033Ebb");
    closure.dumpTo(dump);
    args.push(dump.build());
  }

  private static void repeat(Arguments args) {
    byte[] unit = args.string(1).bytes();
    long times = (long) Math.min(Math.max(0, args.number(2)), Integer.MAX_VALUE);
    byte[] bytes = LuaString.allocate(unit.length * times, args.meter());
    System.arraycopy(unit, 0, bytes, 0, Math.min(unit.length, bytes.length));
    for (int filled = unit.length; filled < bytes.length; filled *= 2) {
      System.arraycopy(bytes, 0, bytes, filled, Math.min(filled, bytes.length - filled));
    }
    args.push(new LuaString(bytes));
  }

  private static void reverse(Arguments args) {
    byte[] source = args.string(1).bytes();
    byte[] bytes = LuaString.allocate(source.length, args.meter());
    for (int at = 0; at < bytes.length; at++) {
      bytes[at] = source[source.length - 1 - at];
    }
    args.push(new LuaString(bytes));
  }

  private static void swapCase(Arguments args, char first, char last) {
    byte[] source = args.string(1).bytes();
    byte[] bytes = LuaString.allocate(source.length, args.meter());
    for (int at = 0; at < bytes.length; at++) {
      byte next = source[at];
      bytes[at] = next >= first && next <= last ? (byte) (next ^ 0x20) : next;
    }
    args.push(new LuaString(bytes));
  }
}
