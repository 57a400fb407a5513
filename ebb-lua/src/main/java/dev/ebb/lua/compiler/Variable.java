package dev.ebb.lua.compiler;

import dev.ebb.lua.value.LuaString;

/** A local variable. The parser finds how it is used, and the writer gives it a register. */
final class Variable {
  final LuaString name;
  boolean used;
  boolean captured;
  int register;

  Variable(LuaString name) {
    this.name = name;
  }
}
