package dev.ebb.lua.library;

import dev.ebb.lua.library.json.JsonLibrary;
import dev.ebb.lua.library.msgpack.MessagePackLibrary;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Builtin;
import dev.ebb.lua.vm.Event;
import dev.ebb.lua.vm.Lua;
import java.util.function.DoubleSupplier;

/** Installs the libraries. None of them reaches a file, a process or a Java class. */
public final class Libraries {
  private Libraries() {}

  /**
   * Fills the globals. The host adds its own, and may then {@link LuaTable#freeze} them.
   *
   * @param cpuSeconds the clock behind {@code os.clock}
   */
  public static void install(Lua lua, DoubleSupplier cpuSeconds) {
    LuaTable globals = lua.globals();
    Meter meter = lua.meter();
    BaseLibrary.install(globals);
    globals.setField("coroutine", CoroutineLibrary.create(meter));
    globals.setField("table", TableLibrary.create(meter));
    globals.setField("math", MathLibrary.create(meter));
    globals.setField("bit", BitLibrary.create(meter));
    globals.setField("struct", StructLibrary.create(meter));
    globals.setField("cjson", JsonLibrary.create(meter));
    globals.setField("cmsgpack", MessagePackLibrary.create(meter));

    var os = new LuaTable(meter);
    Builtin.define(os, "clock", args -> args.pushNumber(cpuSeconds.getAsDouble()));
    globals.setField("os", os);

    LuaTable string = StringLibrary.create(meter);
    globals.setField("string", string);
    var stringMetatable = new LuaTable(meter);
    stringMetatable.set(Event.INDEX.key(), string);
    stringMetatable.setReadOnly(true);
    lua.operations().setStringMetatable(stringMetatable);
  }
}
