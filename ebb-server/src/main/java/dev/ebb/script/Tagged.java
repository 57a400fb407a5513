package dev.ebb.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import org.jspecify.annotations.Nullable;

/** The tables that stand for the types of reply which Lua lacks, such as {@code {ok = "OK"}}. */
final class Tagged {
  static final LuaString STATUS = LuaString.of("ok");
  static final LuaString ERROR = LuaString.of("err");
  static final LuaString DOUBLE = LuaString.of("double");
  static final LuaString BIG_NUMBER = LuaString.of("big_number");
  static final LuaString MAP = LuaString.of("map");
  static final LuaString SET = LuaString.of("set");
  static final LuaString VERBATIM = LuaString.of("verbatim_string");
  static final LuaString FORMAT = LuaString.of("format");
  static final LuaString STRING = LuaString.of("string");

  /** Set in the error of a command, which the statistics already have. */
  static final LuaString COUNTED = LuaString.of("ignore_error_stats_update");

  private Tagged() {}

  static LuaTable of(LuaString tag, Object value, Meter meter) {
    var table = new LuaTable(meter);
    table.set(tag, value);
    return table;
  }

  /** The text of a status or an error, which ends at a zero byte as in Redis. */
  static String lineOf(LuaString text) {
    return new String(text.bytes(), 0, text.lengthToZero(), ISO_8859_1);
  }

  /** The reply for a value that was raised, or for an error that was returned. */
  static ScriptException toException(@Nullable Object error, String prefix, String suffix) {
    if (!(error instanceof LuaTable table)) {
      return new ScriptException(prefix + "ERR " + lineOf(LuaValues.describe(error)) + suffix);
    }
    LuaString text = LuaValues.toText(table.getField(ERROR));
    String message = text == null ? "ERR unknown error" : lineOf(text);
    return new ScriptException(
        prefix + message + suffix, LuaValues.isTrue(table.getField(COUNTED)));
  }
}
