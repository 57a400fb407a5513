package dev.ebb.script;

import static java.util.Objects.requireNonNull;

import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.resp.ReplyValues;
import dev.ebb.store.bytes.Bytes;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Makes a command's reply the result of {@code redis.call}. A reply that passes the script's memory
 * limit fails the script only after the command, which must not be cut short in its changes.
 */
final class ReplyBuilder implements ReplyValues {
  private static final LuaString OK = LuaString.of("OK");
  private static final int FORMAT_BYTES = 3;

  /** An array, a set or a map that lacks elements. */
  private static final class Open {
    final char type;
    final LuaTable table;
    final long size;
    int taken;
    Object key = false;

    Open(char type, LuaTable table, long size) {
      this.type = type;
      this.table = table;
      this.size = size;
    }
  }

  private final Meter meter;
  private final Deque<Open> open = new ArrayDeque<>();
  private @Nullable Arguments caller;
  private @Nullable LuaError overflow;
  private long count;
  private boolean failed;

  ReplyBuilder(Meter meter) {
    this.meter = meter;
  }

  static LuaString copyOf(Bytes bytes, Meter meter) {
    byte[] copy = LuaString.allocate(bytes.length(), meter);
    bytes.copyTo(0, copy, 0, copy.length);
    return new LuaString(copy);
  }

  /** The reply is pushed as soon as it starts, so that it counts as memory while it grows. */
  void begin(Arguments args) {
    caller = args;
    restart();
  }

  /** Returns whether the reply is an error. */
  boolean finish() {
    caller = null;
    if (overflow != null) {
      open.clear();
      throw overflow;
    }
    return failed;
  }

  @Override
  public void restart() {
    requireNonNull(caller).keepResults(0);
    open.clear();
    overflow = null;
    count = 0;
    failed = false;
  }

  @Override
  public long count() {
    return count;
  }

  private boolean takes() {
    count++;
    return overflow == null;
  }

  @Override
  public void number(char type, long number) {
    try {
      if (!takes()) {
        return;
      }
      if (type == ':') {
        add((double) number);
      } else if (number < 0) {
        add(false);
      } else {
        openAggregate(type, number);
      }
    } catch (LuaError noRoom) {
      overflow = noRoom;
    }
  }

  private void openAggregate(char type, long size) {
    boolean isArray = type != '%' && type != '~';
    var table = new LuaTable(meter, isArray ? (int) Math.min(Integer.MAX_VALUE, size) : 0);
    add(isArray ? table : Tagged.of(type == '%' ? Tagged.MAP : Tagged.SET, table, meter));
    if (size > 0) {
      open.push(new Open(type, table, type == '%' ? 2 * size : size));
    }
  }

  @Override
  public void line(char type, String text) {
    try {
      if (!takes()) {
        return;
      }
      if (type == '+') {
        add(Tagged.of(Tagged.STATUS, text.equals("OK") ? OK : LuaString.of(text), meter));
      } else if (type == '-') {
        LuaTable error = Tagged.of(Tagged.ERROR, LuaString.of(text), meter);
        error.set(Tagged.COUNTED, true);
        failed = count == 1;
        add(error);
      } else {
        add(null);
      }
    } catch (LuaError noRoom) {
      overflow = noRoom;
    }
  }

  @Override
  public void decimal(double number) {
    try {
      if (takes()) {
        add(Tagged.of(Tagged.DOUBLE, number, meter));
      }
    } catch (LuaError noRoom) {
      overflow = noRoom;
    }
  }

  @Override
  public void string(char type, Bytes bytes) {
    try {
      if (takes()) {
        add(type == '$' ? copyOf(bytes, meter) : verbatim(bytes));
      }
    } catch (LuaError noRoom) {
      overflow = noRoom;
    }
  }

  private LuaTable verbatim(Bytes bytes) {
    int start = FORMAT_BYTES + 1;
    LuaTable parts = Tagged.of(Tagged.FORMAT, copyOf(bytes.range(0, FORMAT_BYTES), meter), meter);
    parts.set(Tagged.STRING, copyOf(bytes.range(start, bytes.length() - start), meter));
    return Tagged.of(Tagged.VERBATIM, parts, meter);
  }

  private void add(@Nullable Object value) {
    Open parent = open.peek();
    if (parent == null) {
      requireNonNull(caller).push(value);
      return;
    }
    parent.taken++;
    if (parent.type == '~') {
      parent.table.set(value, true);
    } else if (parent.type != '%') {
      parent.table.setAt(parent.taken, value);
    } else if (parent.taken % 2 == 1) {
      parent.key = LuaTable.checkKey(value);
    } else {
      parent.table.set(parent.key, value);
    }
    if (parent.taken == parent.size) {
      open.pop();
    }
  }
}
