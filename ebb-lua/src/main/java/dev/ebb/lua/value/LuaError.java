package dev.ebb.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * An error that {@code pcall} can catch. The call stack stays as it was until the error is caught,
 * and only then is a message given its position, so whoever throws needs to know none.
 */
public final class LuaError extends RuntimeException {
  private static final int NO_POSITION = -1;

  private final transient @Nullable Object value;
  private final int level;

  private LuaError(@Nullable Object value, int level) {
    super(null, null, false, false);
    this.value = value;
    this.level = level;
  }

  /** A library function's complaint, which is placed at the line that called the function. */
  public static LuaError of(String message) {
    return new LuaError(LuaString.of(message), 1);
  }

  /** A failed operation, which is placed at the running line, if Lua code is running. */
  public static LuaError ofOperation(String message) {
    return new LuaError(LuaString.of(message), 0);
  }

  /** An error whose value is passed on as it is. */
  public static LuaError withValue(@Nullable Object value) {
    return new LuaError(value, NO_POSITION);
  }

  public @Nullable Object value() {
    return value;
  }

  public boolean needsPosition() {
    return level != NO_POSITION;
  }

  /** How many calls above the running one the position is to be taken from. */
  public int level() {
    return level;
  }

  @Override
  public String getMessage() {
    return LuaValues.describe(value).toString();
  }
}
