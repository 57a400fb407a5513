package dev.ebb.lua.compiler;

import dev.ebb.lua.code.Prototype;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.Meter;

/** Compiles Lua 5.1 source text. There is no binary form to load. */
public final class Compiler {
  private Compiler() {}

  /**
   * Compiles a chunk into a function that takes varargs.
   *
   * @param source the chunk's name, as {@code loadstring} takes it
   * @throws LuaError with Lua's message, if the text is not valid
   */
  public static Prototype compile(byte[] text, LuaString source, Meter meter) {
    Expr.Function chunk = new StatementParser(new Lexer(text, source, meter)).chunk();
    return StatementWriter.compile(chunk, source, 0);
  }

  static LuaError error(LuaString source, int line, String message) {
    // Lua has more room for a chunk's name in syntax errors than in others.
    String name = Prototype.chunkName(source, 20);
    return LuaError.withValue(LuaString.of(name + ":" + line + ": " + message));
  }
}
