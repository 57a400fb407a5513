package dev.ebb.lua.library.json;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.value.NumberFormats;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** Writes one value as JSON. */
final class JsonEncoder {
  private static final int NO_ARRAY = -1;

  private final JsonLibrary settings;
  private final Meter meter;
  private final Buffer out;

  JsonEncoder(JsonLibrary settings, Meter meter) {
    this.settings = settings;
    this.meter = meter;
    out = new Buffer(meter);
  }

  LuaString encode(@Nullable Object value) {
    write(value, 1);
    return out.build();
  }

  private void write(@Nullable Object value, int depth) {
    meter.work(4);
    if (value instanceof LuaString string) {
      writeString(string);
    } else if (value instanceof Double number) {
      writeNumber(number);
    } else if (value instanceof LuaTable table) {
      writeTable(table, depth);
    } else if (value instanceof Boolean flag) {
      out.add(flag.toString());
    } else if (value == null || value == JsonLibrary.NULL) {
      out.add("null");
    } else {
      throw refusal(value, "type not supported");
    }
  }

  private void writeNumber(double number) {
    if (Double.isFinite(number) || settings.invalidNumbers.equals("on")) {
      out.add(Double.isNaN(number) ? "nan" : NumberFormats.general(number, settings.precision));
    } else if (settings.invalidNumbers.equals("null")) {
      out.add("null");
    } else {
      throw refusal(number, "must not be NaN or Inf");
    }
  }

  private void writeString(LuaString string) {
    out.add('"');
    for (byte next : string.bytes()) {
      if ((next & 0xFF) >= ' ' && next != 127 && next != '"' && next != '\\' && next != '/') {
        out.add(next);
        continue;
      }
      int known = JsonDecoder.ESCAPED.indexOf(next);
      out.add('\\');
      if (known >= 0) {
        out.add(JsonDecoder.ESCAPES.charAt(known));
      } else {
        out.add("u00" + HexFormat.of().toHexDigits(next));
      }
    }
    out.add('"');
  }

  private void writeTable(LuaTable table, int depth) {
    if (depth > settings.maxEncodeDepth()) {
      throw LuaError.of("Cannot serialise, excessive nesting (" + depth + ")");
    }
    LuaTable metatable = table.metatable();
    boolean marked =
        metatable != null && LuaValues.isTrue(metatable.getField(JsonLibrary.ARRAY_MARK));
    int length = marked ? table.length() : arrayLength(table);
    if (length == NO_ARRAY) {
      writeObject(table, depth);
      return;
    }
    out.add('[');
    for (int written = 0; written < length; written++) {
      out.add(written == 0 ? "" : ",");
      write(table.getAt(written + 1), depth + 1);
    }
    out.add(']');
  }

  private int arrayLength(LuaTable table) {
    int highest = 0;
    long items = 0;
    for (int at = table.nextPosition(0); at >= 0; at = table.nextPosition(at + 1)) {
      if (!(table.keyAt(at) instanceof Double key) || key < 1 || key != Math.floor(key)) {
        return NO_ARRAY;
      }
      highest = Math.max(highest, key.intValue());
      items++;
    }
    boolean sparse =
        settings.sparseRatio > 0
            && highest > items * settings.sparseRatio
            && highest > settings.sparseSafe;
    if (sparse && !settings.sparseToObject) {
      throw refusal(table, "excessively sparse array");
    }
    return sparse || items == 0 ? NO_ARRAY : highest;
  }

  private void writeObject(LuaTable table, int depth) {
    out.add('{');
    String separator = "";
    for (int at = table.nextPosition(0); at >= 0; at = table.nextPosition(at + 1)) {
      out.add(separator);
      separator = ",";
      Object key = table.keyAt(at);
      if (key instanceof LuaString name) {
        writeString(name);
      } else if (key instanceof Double number) {
        out.add('"');
        writeNumber(number);
        out.add('"');
      } else {
        throw refusal(key, "table key must be a number or string");
      }
      out.add(':');
      write(table.valueAt(at), depth + 1);
    }
    out.add('}');
  }

  private static LuaError refusal(Object value, String reason) {
    return LuaError.of("Cannot serialise " + LuaValues.typeName(value) + ": " + reason);
  }
}
