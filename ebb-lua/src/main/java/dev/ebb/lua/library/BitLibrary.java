package dev.ebb.lua.library;

import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import java.util.HexFormat;
import java.util.function.IntBinaryOperator;

/** The {@code bit} table: operations on signed 32-bit integers, as LuaBitOp defines them. */
final class BitLibrary {
  private BitLibrary() {}

  static LuaTable create(Meter meter) {
    var library = new LuaTable(meter);
    Builtin.define(library, "tobit", args -> args.pushNumber(bits(args, 1)));
    Builtin.define(library, "bnot", args -> args.pushNumber(~bits(args, 1)));
    Builtin.define(library, "bswap", args -> args.pushNumber(Integer.reverseBytes(bits(args, 1))));
    Builtin.define(library, "tohex", BitLibrary::toHex);
    fold(library, "band", (x, y) -> x & y);
    fold(library, "bor", (x, y) -> x | y);
    fold(library, "bxor", (x, y) -> x ^ y);
    shift(library, "lshift", (x, places) -> x << places);
    shift(library, "rshift", (x, places) -> x >>> places);
    shift(library, "arshift", (x, places) -> x >> places);
    shift(library, "rol", Integer::rotateLeft);
    shift(library, "ror", Integer::rotateRight);
    return library;
  }

  /** Adding 2^52 + 2^51 rounds to an integer, and leaves that in the low bits of the sum. */
  private static int bits(Arguments args, int number) {
    return (int) Double.doubleToRawLongBits(args.number(number) + 0x1.8p52);
  }

  private static void fold(LuaTable library, String name, IntBinaryOperator operator) {
    Builtin.define(
        library,
        name,
        args -> {
          int result = bits(args, 1);
          for (int number = 2; number <= args.count(); number++) {
            result = operator.applyAsInt(result, bits(args, number));
          }
          args.pushNumber(result);
        });
  }

  private static void shift(LuaTable library, String name, IntBinaryOperator operator) {
    Builtin.define(
        library, name, args -> args.pushNumber(operator.applyAsInt(bits(args, 1), bits(args, 2))));
  }

  private static void toHex(Arguments args) {
    int value = bits(args, 1);
    long width = args.count() < 2 ? 8 : bits(args, 2);
    HexFormat format = width < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
    args.pushText(format.toHexDigits(value, (int) Math.min(8, Math.abs(width))));
  }
}
