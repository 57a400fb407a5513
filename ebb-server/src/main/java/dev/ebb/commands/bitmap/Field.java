package dev.ebb.commands.bitmap;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.text.Integers;

/** An integer of some width at some offset in a string. */
record Field(boolean signed, int width, long offset) {
  /** Reads an encoding such as {@code u8}, and after it an offset in bits or {@code #} fields. */
  static Field at(Call call, int index) {
    Bytes encoding = call.argument(index);
    int kind = encoding.length() == 0 ? 0 : encoding.byteAt(0);
    long width = kind == 'i' || kind == 'u' ? Integers.parseOr(tailOf(encoding), 0) : 0;
    if (width < 1 || width > (kind == 'i' ? Long.SIZE : Long.SIZE - 1)) {
      throw Errors.of(
          "Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.");
    }
    Bytes offset = call.argument(index + 1);
    boolean inFields = offset.length() > 0 && offset.byteAt(0) == '#';
    return new Field(
        kind == 'i',
        (int) width,
        inFields
            ? Bits.offsetOf(call, tailOf(offset), (int) width)
            : Bits.offsetOf(call, offset, 1));
  }

  private static Bytes tailOf(Bytes text) {
    return text.range(1, text.length() - 1);
  }

  long end() {
    return offset + width;
  }

  long max() {
    return signed ? Long.MAX_VALUE >> (Long.SIZE - width) : (1L << width) - 1;
  }

  long min() {
    return signed ? ~max() : 0;
  }

  long readFrom(Bytes string) {
    return wrapped(Bits.get(string, offset, width));
  }

  /** The number that a value's lowest bits stand for. */
  long wrapped(long value) {
    int spare = Long.SIZE - width;
    return signed ? value << spare >> spare : value & max();
  }

  /** Tells where a sum lies: 1 above the field's range, -1 below it, and 0 within. */
  int placeOf(long base, long increment) {
    long sum = base + increment;
    if (((base ^ sum) & (increment ^ sum)) < 0) {
      return Long.signum(increment);
    }
    return sum > max() ? 1 : sum < min() ? -1 : 0;
  }
}
