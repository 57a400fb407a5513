package dev.ebb.script;

import dev.ebb.lua.value.Census;
import dev.ebb.lua.value.LuaObject;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.LuaFunction;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code redis.register_function}, and what it gathers while a library's source runs. */
final class Registration {
  private static final Pattern NAME = Pattern.compile("\\w+");
  private static final String CALLED = "redis.register_function";

  /** What the server keeps for a function outside the runtime, beside copies of its texts. */
  private static final int OVERHEAD_BYTES = 256;

  private final Map<String, Script> functions = new LinkedHashMap<>();
  private final LuaTable roots;

  /** All that is registered is also put in {@code roots}, where it counts as memory. */
  Registration(LuaTable roots) {
    this.roots = roots;
  }

  static void checkName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw ScriptException.of(
          "Library names can only contain letters, numbers, or underscores(_) and must be at least"
              + " one character long");
    }
  }

  List<Script> functions() {
    return List.copyOf(functions.values());
  }

  void register(Arguments args) {
    Script function =
        switch (args.count()) {
          case 1 -> described(args.get(1));
          case 2 ->
              new Script(
                  Script.Kind.FUNCTION,
                  text(args.get(1), "first argument to "),
                  callback(args.get(2), "second argument to "),
                  Set.of(),
                  null);
          default -> throw ScriptException.of("wrong number of arguments to " + CALLED);
        };
    checkName(function.name());
    String key = FunctionLibraries.keyOf(function.name());
    if (functions.containsKey(key)) {
      throw ScriptException.of("Function already exists in the library");
    }
    String description = Objects.requireNonNullElse(function.description(), "");
    long outsideBytes = OVERHEAD_BYTES + 2L * key.length() + description.length();
    roots.set(function.function(), true);
    roots.setAt(roots.length() + 1, new Reservation(outsideBytes, args.meter()));
    functions.put(key, function);
  }

  private static Script described(@Nullable Object argument) {
    if (!(argument instanceof LuaTable table)) {
      throw ScriptException.of(
          "calling "
              + CALLED
              + " with a single argument is only applicable to Lua table (representing named"
              + " arguments).");
    }
    String name = null;
    String description = null;
    LuaFunction callback = null;
    Set<ScriptFlag> flags = Set.of();
    for (int at = table.nextPosition(0); at >= 0; at = table.nextPosition(at + 1)) {
      Object value = table.valueAt(at);
      String key = text(table.keyAt(at), "named argument key given to ").toLowerCase(Locale.ROOT);
      String role = key + " argument given to ";
      switch (key) {
        case "function_name" -> name = text(value, role);
        case "description" -> description = text(value, role);
        case "callback" -> callback = callback(value, role);
        case "flags" -> flags = flags(value);
        default -> throw ScriptException.of("unknown argument given to " + CALLED);
      }
    }
    if (name == null) {
      throw ScriptException.of(CALLED + " must get a function name argument");
    }
    if (callback == null) {
      throw ScriptException.of(CALLED + " must get a callback argument");
    }
    return new Script(Script.Kind.FUNCTION, name, callback, flags, description);
  }

  private static String text(@Nullable Object value, String role) {
    LuaString text = LuaValues.toText(value);
    if (text == null) {
      throw ScriptException.of(role + CALLED + " must be a string");
    }
    return text.toString();
  }

  private static LuaFunction callback(@Nullable Object value, String role) {
    if (value instanceof LuaFunction function) {
      return function;
    }
    throw ScriptException.of(role + CALLED + " must be a function");
  }

  private static Set<ScriptFlag> flags(@Nullable Object value) {
    if (!(value instanceof LuaTable table)) {
      throw ScriptException.of(
          "flags argument to " + CALLED + " must be a table representing function flags");
    }
    Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
    for (int index = 1; table.getAt(index) != null; index++) {
      ScriptFlag flag =
          table.getAt(index) instanceof LuaString word
              ? ScriptFlag.named(word.toString().toLowerCase(Locale.ROOT))
              : null;
      if (flag == null) {
        throw ScriptException.of("unknown flag given");
      }
      flags.add(flag);
    }
    return flags;
  }

  /** Stands for memory that the census cannot see. */
  private static final class Reservation extends LuaObject {
    private final long bytes;

    Reservation(long bytes, Meter meter) {
      meter.charge(bytes);
      this.bytes = bytes;
    }

    @Override
    protected long measure(Census census) {
      return bytes;
    }
  }
}
