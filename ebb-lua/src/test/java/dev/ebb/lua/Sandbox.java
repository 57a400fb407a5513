package dev.ebb.lua;

import dev.ebb.lua.library.Libraries;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.vm.Lua;
import dev.ebb.lua.vm.ScriptFailure;

/** A runtime with all libraries and a small memory limit. */
final class Sandbox {
  static final long LIMIT_BYTES = 8 << 20;

  private final Lua lua;

  Sandbox(Runnable hook) {
    lua = new Lua(LIMIT_BYTES, hook);
    Libraries.install(lua, () -> 0);
  }

  /** Returns the first result as text. The chunk finds the arguments in ARGV. */
  String run(String chunk, String... arguments) throws ScriptFailure {
    var table = new LuaTable(lua.meter());
    for (int i = 0; i < arguments.length; i++) {
      table.setAt(i + 1, LuaString.of(arguments[i]));
    }
    lua.globals().setField("ARGV", table);
    return String.valueOf(lua.run(lua.load(LuaString.of(chunk).bytes(), LuaString.of("=chunk"))));
  }
}
