package dev.ebb.lua.library.msgpack;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import org.jspecify.annotations.Nullable;

/** Writes values in their shortest MessagePack form. */
final class Packer {
  /** A table nested deeper than this becomes nil, which also ends cycles. */
  private static final int MAX_DEPTH = 16;

  private final Meter meter;
  private final Buffer out;

  Packer(Meter meter) {
    this.meter = meter;
    out = new Buffer(meter);
  }

  LuaString build() {
    return out.build();
  }

  void write(@Nullable Object value, int depth) {
    meter.work(4);
    if (value instanceof LuaString string) {
      writeString(string);
    } else if (value instanceof Double number) {
      writeNumber(number);
    } else if (value instanceof Boolean flag) {
      out.add(flag ? 0xC3 : 0xC2);
    } else if (value instanceof LuaTable table && depth < MAX_DEPTH) {
      writeTable(table, depth);
    } else {
      out.add(0xC0);
    }
  }

  private void writeString(LuaString string) {
    if (string.length() < 32) {
      out.add(0xA0 | string.length());
    } else {
      writeUnsigned(0xD9, string.length());
    }
    out.add(string);
  }

  private void writeNumber(double number) {
    long whole = LuaValues.toLong(number);
    if ((double) whole != number) {
      if ((float) number == number) {
        tagged(0xCA, Float.floatToRawIntBits((float) number), Float.BYTES);
      } else {
        tagged(0xCB, Double.doubleToRawLongBits(number), Double.BYTES);
      }
    } else if (whole >= -32 && whole < 128) {
      out.add((int) whole);
    } else if (whole > 0) {
      writeUnsigned(0xCC, whole);
    } else {
      writeSized(0xD0, whole, Long.SIZE + 1 - Long.numberOfLeadingZeros(~whole));
    }
  }

  private void writeUnsigned(int firstTag, long value) {
    writeSized(firstTag, value, Long.SIZE - Long.numberOfLeadingZeros(value));
  }

  /** The tags for 1, 2, 4 and 8 bytes follow one another. */
  private void writeSized(int firstTag, long value, int bits) {
    int step = 0;
    while ((8 << step) < bits) {
      step++;
    }
    tagged(firstTag + step, value, 1 << step);
  }

  private void tagged(int tag, long value, int size) {
    out.add(tag);
    out.addInteger(value, size, true);
  }

  private void writeTable(LuaTable table, int depth) {
    int count = 0;
    double highest = 0;
    for (int at = table.nextPosition(0); at >= 0; at = table.nextPosition(at + 1)) {
      count++;
      highest =
          table.keyAt(at) instanceof Double key && key >= 1 && key == Math.floor(key)
              ? Math.max(highest, key)
              : Double.POSITIVE_INFINITY;
    }
    if (highest == count) {
      writeCount(0x90, 0xDC, count);
      for (int index = 1; index <= count; index++) {
        write(table.getAt(index), depth + 1);
      }
      return;
    }
    writeCount(0x80, 0xDE, count);
    for (int at = table.nextPosition(0); at >= 0; at = table.nextPosition(at + 1)) {
      write(table.keyAt(at), depth + 1);
      write(table.valueAt(at), depth + 1);
    }
  }

  private void writeCount(int smallTag, int tag, int count) {
    if (count < 16) {
      out.add(smallTag | count);
    } else if (count <= 0xFFFF) {
      tagged(tag, count, 2);
    } else {
      tagged(tag + 1, count, 4);
    }
  }
}
