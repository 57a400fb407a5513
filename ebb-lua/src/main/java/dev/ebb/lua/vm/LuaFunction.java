package dev.ebb.lua.vm;

import dev.ebb.lua.value.LuaObject;

/** A function, written in Lua or in Java. */
public abstract sealed class LuaFunction extends LuaObject permits Closure, Builtin {
  @Override
  public final String typeName() {
    return "function";
  }
}
