package dev.ebb.lua.value;

import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** One walk over all that a script can reach, which adds up its size. */
public final class Census {
  static final int NUMBER_BYTES = 24;

  private final Deque<LuaObject> waiting = new ArrayDeque<>();
  private final int number;
  private long bytes;

  Census(int number) {
    this.number = number;
  }

  public void visit(@Nullable Object value) {
    if (value instanceof Double) {
      bytes += NUMBER_BYTES;
    } else if (value instanceof LuaObject object && object.counted != number) {
      object.counted = number;
      if (object instanceof LuaString) {
        bytes += object.measure(this);
      } else {
        waiting.push(object);
      }
    } else if (value instanceof Object[] values) {
      bytes += 4L * values.length;
      for (Object element : values) {
        visit(element);
      }
    }
  }

  long finish() {
    while (!waiting.isEmpty()) {
      long own = waiting.pop().measure(this);
      bytes += own;
    }
    return bytes;
  }
}
