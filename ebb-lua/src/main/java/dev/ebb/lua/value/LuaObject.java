package dev.ebb.lua.value;

/** Anything on the heap that a script can keep alive. */
public abstract class LuaObject {
  /** The last census that counted this. */
  int counted;

  /** What {@code type} calls it. Parts of the runtime that no script sees keep the default. */
  public String typeName() {
    return "userdata";
  }

  /** Shows the census what this refers to, and returns the bytes that it takes itself. */
  protected abstract long measure(Census census);

  @Override
  public String toString() {
    return "%s: 0x%012x".formatted(typeName(), System.identityHashCode(this));
  }
}
