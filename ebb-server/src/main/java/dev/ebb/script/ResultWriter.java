package dev.ebb.script;

import static java.util.Objects.requireNonNull;

import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.stats.Statistics;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import org.jspecify.annotations.Nullable;

/** Makes what a script returns its reply. No metamethod is consulted. */
final class ResultWriter {
  private static final int MAX_DEPTH = 1000;
  private static final int BYTES_PER_ELEMENT = 8;

  private final Statistics statistics;
  private final long maxBytes;
  private final Slice view = new Slice();
  private boolean scriptSpeaksResp3;
  private long bytesLeft;

  ResultWriter(Statistics statistics, long maxBytes) {
    this.statistics = statistics;
    this.maxBytes = maxBytes;
  }

  void write(@Nullable Object result, boolean scriptSpeaksResp3, ReplyWriter reply) {
    this.scriptSpeaksResp3 = scriptSpeaksResp3;
    if (result instanceof LuaTable table) {
      if (table.getField(Tagged.ERROR) instanceof LuaString) {
        throw Tagged.toException(table, "", "");
      }
      bytesLeft = maxBytes;
      weigh(table, 0);
    }
    write(result, 0, reply);
    view.wrap(LuaString.EMPTY.bytes(), 0, 0);
  }

  /** A few tables that refer to each other many times can stand for a reply of any size. */
  private void weigh(@Nullable Object value, int depth) {
    bytesLeft -= BYTES_PER_ELEMENT + (value instanceof LuaString string ? string.length() : 0);
    if (bytesLeft < 0) {
      throw ScriptException.of("a script's reply may have at most " + maxBytes + " bytes");
    }
    if (!(value instanceof LuaTable table) || depth == MAX_DEPTH) {
      return;
    }
    LuaString tag = tagOf(table);
    if (tag == null) {
      for (int index = 1; table.getAt(index) != null; index++) {
        weigh(table.getAt(index), depth + 1);
      }
    } else if (!(table.getField(tag) instanceof LuaTable inner)) {
      weigh(table.getField(tag), depth);
    } else if (tag.equals(Tagged.VERBATIM)) {
      weigh(inner.getField(Tagged.FORMAT), depth);
      weigh(inner.getField(Tagged.STRING), depth);
    } else {
      bytesLeft -= inner.positions();
      for (int at = inner.nextPosition(0); at >= 0; at = inner.nextPosition(at + 1)) {
        weigh(inner.keyAt(at), depth + 1);
        weigh(tag.equals(Tagged.MAP) ? inner.valueAt(at) : null, depth + 1);
      }
    }
  }

  /** The field that decides a table's type of reply, or null for an array. */
  private static @Nullable LuaString tagOf(LuaTable table) {
    if (table.getField(Tagged.ERROR) instanceof LuaString) {
      return Tagged.ERROR;
    }
    if (table.getField(Tagged.STATUS) instanceof LuaString) {
      return Tagged.STATUS;
    }
    if (table.getField(Tagged.DOUBLE) instanceof Double) {
      return Tagged.DOUBLE;
    }
    if (table.getField(Tagged.BIG_NUMBER) instanceof LuaString) {
      return Tagged.BIG_NUMBER;
    }
    if (table.getField(Tagged.VERBATIM) instanceof LuaTable parts
        && parts.getField(Tagged.FORMAT) instanceof LuaString
        && parts.getField(Tagged.STRING) instanceof LuaString) {
      return Tagged.VERBATIM;
    }
    if (table.getField(Tagged.MAP) instanceof LuaTable) {
      return Tagged.MAP;
    }
    return table.getField(Tagged.SET) instanceof LuaTable ? Tagged.SET : null;
  }

  private void write(@Nullable Object value, int depth, ReplyWriter reply) {
    if (value instanceof Double number) {
      reply.integer(LuaValues.toLong(number));
    } else if (value instanceof LuaString string) {
      reply.bulk(view.wrap(string.bytes(), 0, string.length()));
    } else if (value instanceof LuaTable table) {
      writeTable(table, depth, reply);
    } else if (value instanceof Boolean flag && scriptSpeaksResp3) {
      reply.bool(flag);
    } else if (value instanceof Boolean flag && flag) {
      reply.integer(1);
    } else {
      reply.nil();
    }
  }

  private void writeTable(LuaTable table, int depth, ReplyWriter reply) {
    LuaString tag = tagOf(table);
    if (depth == MAX_DEPTH) {
      writeError("ERR reached lua stack limit", false, reply);
    } else if (tag == null) {
      writeArray(table, depth, reply);
    } else if (table.getField(tag) instanceof Double number) {
      reply.decimal(number);
    } else if (table.getField(tag) instanceof LuaTable inner) {
      writeInner(tag, inner, depth, reply);
    } else if (tag.equals(Tagged.ERROR)) {
      ScriptException error = Tagged.toException(table, "", "");
      writeError(error.reply(), error.isCounted(), reply);
    } else if (tag.equals(Tagged.STATUS)) {
      reply.status(Tagged.lineOf(text(table, tag)));
    } else {
      reply.bigNumber(text(table, tag).toString());
    }
  }

  private void writeArray(LuaTable table, int depth, ReplyWriter reply) {
    int length = 0;
    while (table.getAt(length + 1) != null) {
      length++;
    }
    reply.array(length);
    for (int index = 1; index <= length; index++) {
      write(table.getAt(index), depth + 1, reply);
    }
  }

  private void writeInner(LuaString tag, LuaTable inner, int depth, ReplyWriter reply) {
    if (tag.equals(Tagged.VERBATIM)) {
      String format = (Tagged.lineOf(text(inner, Tagged.FORMAT)) + "   ").substring(0, 3);
      reply.verbatim(format, Bytes.of(text(inner, Tagged.STRING).bytes()));
      return;
    }
    long size = 0;
    for (int at = inner.nextPosition(0); at >= 0; at = inner.nextPosition(at + 1)) {
      size++;
    }
    boolean isMap = tag.equals(Tagged.MAP);
    if (isMap) {
      reply.map(size);
    } else {
      reply.set(size);
    }
    for (int at = inner.nextPosition(0); at >= 0; at = inner.nextPosition(at + 1)) {
      write(inner.keyAt(at), depth + 1, reply);
      if (isMap) {
        write(inner.valueAt(at), depth + 1, reply);
      }
    }
  }

  private void writeError(String error, boolean counted, ReplyWriter reply) {
    if (!counted) {
      statistics.countError(error);
    }
    reply.error(error);
  }

  private static LuaString text(LuaTable table, LuaString field) {
    return (LuaString) requireNonNull(table.getField(field));
  }
}
