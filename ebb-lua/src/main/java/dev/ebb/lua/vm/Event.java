package dev.ebb.lua.vm;

import dev.ebb.lua.value.LuaString;
import java.util.Locale;

/** The keys of a metatable. */
public enum Event {
  INDEX,
  NEWINDEX,
  CALL,
  ADD,
  SUB,
  MUL,
  DIV,
  MOD,
  POW,
  UNM,
  CONCAT,
  EQ,
  LT,
  LE,
  TOSTRING,
  METATABLE;

  @SuppressWarnings("ImmutableEnumChecker") // a string only caches its hash
  private final LuaString key = LuaString.of("__" + name().toLowerCase(Locale.ROOT));

  public LuaString key() {
    return key;
  }
}
