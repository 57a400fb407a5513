package dev.ebb.lua.vm;

import dev.ebb.lua.code.Prototype;
import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.Census;

/** A function written in Lua, with the variables that it captured. */
public final class Closure extends LuaFunction {
  static final int BYTES = 40;

  final Prototype prototype;
  final Cell[] upvalues;

  Closure(Prototype prototype) {
    this.prototype = prototype;
    this.upvalues = new Cell[prototype.captures.length];
  }

  /** About what the function's code and constants take on the heap. */
  public long codeBytes() {
    return prototype.totalBytes();
  }

  public void dumpTo(Buffer target) {
    prototype.dumpTo(target);
  }

  @Override
  protected long measure(Census census) {
    census.visit(prototype);
    census.visit(upvalues);
    return BYTES;
  }
}
