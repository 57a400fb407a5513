package dev.ebb.lua.vm;

import dev.ebb.lua.value.Census;
import dev.ebb.lua.value.LuaObject;
import org.jspecify.annotations.Nullable;

/** A local variable that closures share. */
final class Cell extends LuaObject {
  static final int BYTES = 24;

  @Nullable Object value;

  Cell(@Nullable Object value) {
    this.value = value;
  }

  @Override
  protected long measure(Census census) {
    census.visit(value);
    return BYTES;
  }
}
