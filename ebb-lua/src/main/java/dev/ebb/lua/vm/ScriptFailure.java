package dev.ebb.lua.vm;

import dev.ebb.lua.value.LuaValues;
import org.jspecify.annotations.Nullable;

/** An error that no script caught, and where it arose. */
public final class ScriptFailure extends Exception {
  private final transient @Nullable Object value;
  private final String source;
  private final int line;

  ScriptFailure(@Nullable Object value, Frame frame) {
    super(null, null, false, false);
    this.value = value;
    this.source = frame.closure == null ? "=[C]" : frame.closure.prototype.source.toString();
    this.line = frame.line();
  }

  public @Nullable Object value() {
    return value;
  }

  /** The name of the chunk that failed or that called the failing builtin. */
  public String source() {
    return source;
  }

  public int line() {
    return line;
  }

  @Override
  public String getMessage() {
    return LuaValues.describe(value).toString();
  }
}
