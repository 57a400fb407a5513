package dev.ebb.lua.library.msgpack;

import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;

/** The {@code cmsgpack} table. */
public final class MessagePackLibrary {
  private MessagePackLibrary() {}

  public static LuaTable create(Meter meter) {
    var library = new LuaTable(meter);
    library.setField("_NAME", LuaString.of("cmsgpack"));
    library.setField("_VERSION", LuaString.of("lua-cmsgpack 0.4.0"));
    library.setField("_DESCRIPTION", LuaString.of("MessagePack for Lua"));
    library.setField("_COPYRIGHT", LuaString.of("Part of Ebb"));
    Builtin.define(library, "pack", MessagePackLibrary::pack);
    Builtin.define(library, "unpack", args -> unpack(args, 0, 0));
    Builtin.define(library, "unpack_one", args -> unpack(args, 1, args.integerOr(2, 0)));
    Builtin.define(
        library, "unpack_limit", args -> unpack(args, args.integer(2), args.integerOr(3, 0)));
    return library;
  }

  private static void pack(Arguments args) {
    if (args.count() == 0) {
      throw args.error(0, "MessagePack pack needs input.");
    }
    var packer = new Packer(args.meter());
    for (int number = 1; number <= args.count(); number++) {
      packer.write(args.get(number), 0);
    }
    args.push(packer.build());
  }

  /**
   * With neither limit nor offset, gives all values. Otherwise the next offset, or -1, is first.
   */
  private static void unpack(Arguments args, int limit, int offset) {
    LuaString input = args.string(1);
    if (offset < 0 || limit < 0) {
      throw LuaError.of(
          "Invalid request to unpack with offset of "
              + offset
              + " and limit of "
              + input.length()
              + ".");
    }
    if (offset > input.length()) {
      throw LuaError.of(
          "Start offset " + offset + " greater than input length " + input.length() + ".");
    }
    boolean all = limit == 0 && offset == 0;
    if (!all) {
      args.push(null);
    }
    var unpacker = new Unpacker(args, input, offset);
    for (int count = 0; unpacker.offset() < input.length() && (all || count < limit); count++) {
      if (!args.hasRoomFor(1)) {
        throw LuaError.of(
            "stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)");
      }
      args.push(unpacker.read(0));
    }
    if (!all) {
      args.setResult(1, unpacker.offset() == input.length() ? -1.0 : unpacker.offset());
    }
  }
}
