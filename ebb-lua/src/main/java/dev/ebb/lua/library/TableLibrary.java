package dev.ebb.lua.library;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import dev.ebb.lua.vm.Lua;
import dev.ebb.lua.vm.LuaFunction;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The {@code table} table. */
final class TableLibrary {
  private TableLibrary() {}

  static LuaTable create(Meter meter) {
    var library = new LuaTable(meter);
    Builtin.define(library, "insert", TableLibrary::insert);
    Builtin.define(library, "remove", TableLibrary::remove);
    Builtin.define(library, "concat", TableLibrary::concat);
    Builtin.define(library, "sort", TableLibrary::sort);
    Builtin.define(library, "getn", args -> args.pushNumber(args.table(1).length()));
    Builtin.define(library, "maxn", TableLibrary::maxIndex);
    Builtin.define(library, "foreach", TableLibrary::forEach);
    Builtin.define(library, "foreachi", TableLibrary::forEachIndex);
    Builtin.define(
        library,
        "setn",
        args -> {
          args.table(1);
          throw LuaError.of("'setn' is obsolete");
        });
    return library;
  }

  private static void insert(Arguments args) {
    LuaTable table = args.table(1);
    if (args.count() != 2 && args.count() != 3) {
      throw LuaError.of("wrong number of arguments to 'insert'");
    }
    int end = table.length() + 1;
    int position = args.count() == 2 ? end : args.integer(2);
    for (int index = end; index > position; index--) {
      args.meter().work(1);
      table.setAt(index, table.getAt(index - 1));
    }
    table.setAt(position, args.get(args.count()));
  }

  private static void remove(Arguments args) {
    LuaTable table = args.table(1);
    int last = table.length();
    int position = args.integerOr(2, last);
    if (position < 1 || position > last) {
      return;
    }
    args.push(table.getAt(position));
    for (int index = position; index < last; index++) {
      args.meter().work(1);
      table.setAt(index, table.getAt(index + 1));
    }
    table.setAt(last, null);
  }

  private static void concat(Arguments args) {
    LuaString separator = args.stringOr(2, LuaString.EMPTY);
    LuaTable table = args.table(1);
    long first = args.integerOr(3, 1);
    long last = args.get(4) == null ? table.length() : args.integer(4);
    var joined = new Buffer(args.meter());
    for (long index = first; index <= last; index++) {
      args.meter().work(2);
      Object value = table.getAt((int) index);
      LuaString text = LuaValues.toText(value);
      if (text == null) {
        throw LuaError.of(
            "invalid value ("
                + LuaValues.typeName(value)
                + ") at index "
                + index
                + " in table for 'concat'");
      }
      joined.add(text);
      joined.add(index < last ? separator : LuaString.EMPTY);
    }
    args.push(joined.build());
  }

  private static void maxIndex(Arguments args) {
    LuaTable table = args.table(1);
    double max = 0;
    for (int at = table.nextPosition(0); at >= 0; at = table.nextPosition(at + 1)) {
      args.meter().work(1);
      max = table.keyAt(at) instanceof Double key ? Math.max(max, key) : max;
    }
    args.pushNumber(max);
  }

  private static void forEach(Arguments args) {
    LuaTable table = args.table(1);
    LuaFunction visitor = args.function(2);
    for (int at = table.nextPosition(0); at >= 0; at = table.nextPosition(at + 1)) {
      Object result = args.lua().call(visitor, table.keyAt(at), table.valueAt(at));
      if (result != null) {
        args.push(result);
        return;
      }
    }
  }

  private static void forEachIndex(Arguments args) {
    LuaTable table = args.table(1);
    LuaFunction visitor = args.function(2);
    int length = table.length();
    for (int index = 1; index <= length; index++) {
      Object result = args.lua().call(visitor, (double) index, table.getAt(index));
      if (result != null) {
        args.push(result);
        return;
      }
    }
  }

  /** A merge sort, which unlike the JDK's needs one call a comparison and endures any answers. */
  private static void sort(Arguments args) {
    LuaTable table = args.table(1);
    LuaFunction order = args.get(2) == null ? null : args.function(2);
    int length = table.length();
    args.meter().charge(8L * length);
    @Nullable Object[] values = new Object[length];
    Arrays.setAll(values, at -> table.getAt(at + 1));
    @Nullable Object[] spare = values.clone();
    args.push(values);
    args.push(spare);
    sortInto(values, spare, 0, length, args.lua(), order);
    args.keepResults(0);
    for (int at = 0; at < length; at++) {
      table.setAt(at + 1, values[at]);
    }
  }

  /** Both arrays hold the same values in the range to begin with. */
  private static void sortInto(
      @Nullable Object[] target,
      @Nullable Object[] source,
      int from,
      int to,
      Lua lua,
      @Nullable LuaFunction order) {
    if (to - from < 2) {
      return;
    }
    int middle = (from + to) >>> 1;
    sortInto(/* target= */ source, /* source= */ target, from, middle, lua, order);
    sortInto(/* target= */ source, /* source= */ target, middle, to, lua, order);
    int left = from;
    int right = middle;
    for (int at = from; at < to; at++) {
      boolean takeRight =
          left == middle || (right < to && precedes(source[right], source[left], lua, order));
      target[at] = takeRight ? source[right++] : source[left++];
    }
  }

  private static boolean precedes(
      @Nullable Object first, @Nullable Object second, Lua lua, @Nullable LuaFunction order) {
    lua.meter().work(2);
    return order == null
        ? lua.operations().less(first, second)
        : LuaValues.isTrue(lua.call(order, first, second));
  }
}
