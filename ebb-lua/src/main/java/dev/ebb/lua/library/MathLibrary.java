package dev.ebb.lua.library;

import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import dev.ebb.lua.vm.Operations;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/** The {@code math} table. Its random numbers are those of POSIX's {@code lrand48}. */
final class MathLibrary {
  private static final int RANDOM_MAX = Integer.MAX_VALUE;

  private long randomState = 0x1234ABCD330EL;

  private MathLibrary() {}

  static LuaTable create(Meter meter) {
    var library = new LuaTable(meter);
    library.setField("pi", Math.PI);
    library.setField("huge", Double.POSITIVE_INFINITY);
    unary(library, "abs", Math::abs);
    unary(library, "ceil", Math::ceil);
    unary(library, "floor", Math::floor);
    unary(library, "sqrt", Math::sqrt);
    unary(library, "exp", Math::exp);
    unary(library, "log", Math::log);
    unary(library, "log10", Math::log10);
    unary(library, "sin", Math::sin);
    unary(library, "cos", Math::cos);
    unary(library, "tan", Math::tan);
    unary(library, "asin", Math::asin);
    unary(library, "acos", Math::acos);
    unary(library, "atan", Math::atan);
    unary(library, "sinh", Math::sinh);
    unary(library, "cosh", Math::cosh);
    unary(library, "tanh", Math::tanh);
    unary(library, "deg", radians -> radians / (Math.PI / 180));
    unary(library, "rad", degrees -> degrees * (Math.PI / 180));
    binary(library, "atan2", Math::atan2);
    binary(library, "pow", Operations::power);
    binary(library, "fmod", (x, y) -> x % y);
    binary(library, "mod", (x, y) -> x % y);
    binary(library, "ldexp", (x, exponent) -> Math.scalb(x, (int) exponent));
    fold(library, "min", (least, next) -> next < least ? next : least);
    fold(library, "max", (most, next) -> next > most ? next : most);
    Builtin.define(library, "modf", MathLibrary::splitFraction);
    Builtin.define(library, "frexp", MathLibrary::splitExponent);
    var generator = new MathLibrary();
    Builtin.define(library, "random", generator::random);
    Builtin.define(library, "randomseed", generator::seed);
    return library;
  }

  private static void unary(LuaTable library, String name, DoubleUnaryOperator function) {
    Builtin.define(library, name, args -> args.pushNumber(function.applyAsDouble(args.number(1))));
  }

  private static void binary(LuaTable library, String name, DoubleBinaryOperator function) {
    Builtin.define(
        library,
        name,
        args -> args.pushNumber(function.applyAsDouble(args.number(1), args.number(2))));
  }

  private static void fold(LuaTable library, String name, DoubleBinaryOperator function) {
    Builtin.define(
        library,
        name,
        args -> {
          double result = args.number(1);
          for (int number = 2; number <= args.count(); number++) {
            result = function.applyAsDouble(result, args.number(number));
          }
          args.pushNumber(result);
        });
  }

  private static void splitFraction(Arguments args) {
    double number = args.number(1);
    double whole = number < 0 ? Math.ceil(number) : Math.floor(number);
    args.pushNumber(whole);
    args.pushNumber(Math.copySign(Double.isInfinite(number) ? 0 : number - whole, number));
  }

  private static void splitExponent(Arguments args) {
    double number = args.number(1);
    int exponent = 0;
    if (number != 0 && Double.isFinite(number)) {
      int lift = Math.abs(number) < Double.MIN_NORMAL ? 64 : 0;
      exponent = Math.getExponent(Math.scalb(number, lift)) + 1 - lift;
    }
    args.pushNumber(Math.scalb(number, -exponent));
    args.pushNumber(exponent);
  }

  private void seed(Arguments args) {
    randomState = (Integer.toUnsignedLong(args.integer(1)) << 16) | 0x330E;
  }

  private void random(Arguments args) {
    randomState = (randomState * 0x5DEECE66DL + 0xB) & ((1L << 48) - 1);
    double fraction = (double) ((randomState >>> 17) % RANDOM_MAX) / RANDOM_MAX;
    if (args.count() == 0) {
      args.pushNumber(fraction);
      return;
    }
    if (args.count() > 2) {
      throw LuaError.of("wrong number of arguments");
    }
    double low = args.count() == 1 ? 1 : args.integer(1);
    double high = args.integer(args.count());
    if (low > high) {
      throw args.error(args.count(), "interval is empty");
    }
    args.pushNumber(Math.floor(fraction * (high - low + 1)) + low);
  }
}
