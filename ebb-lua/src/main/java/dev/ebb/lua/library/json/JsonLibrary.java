package dev.ebb.lua.library.json;

import dev.ebb.lua.value.Census;
import dev.ebb.lua.value.LuaObject;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import org.jspecify.annotations.Nullable;

/** One {@code cjson} table, with its settings. */
public final class JsonLibrary {
  /** What stands for JSON's null. */
  static final LuaObject NULL =
      new LuaObject() {
        @Override
        protected long measure(Census census) {
          return 0;
        }

        @Override
        public String toString() {
          return "userdata: (nil)";
        }
      };

  /** The field of a metatable that makes an empty table an array. */
  static final LuaString ARRAY_MARK = LuaString.of("__is_cjson_array");

  /** Holds whatever the settings say, since nesting takes Java stack. */
  private static final int DEPTH_CEILING = 2000;

  final LuaTable arrayMetatable;
  boolean sparseToObject;
  int sparseRatio = 2;
  int sparseSafe = 10;
  int precision = 14;
  boolean decodesInvalidNumbers = true;
  boolean marksArrays;

  /** What becomes of infinity and NaN: off, on or null. */
  String invalidNumbers = "off";

  private int encodeDepth = 1000;
  private int decodeDepth = 1000;
  private boolean keepsBuffer = true;

  private JsonLibrary(Meter meter) {
    arrayMetatable = new LuaTable(meter);
    arrayMetatable.set(ARRAY_MARK, true);
    arrayMetatable.setReadOnly(true);
  }

  public static LuaTable create(Meter meter) {
    return new JsonLibrary(meter).table(meter);
  }

  int maxEncodeDepth() {
    return Math.min(encodeDepth, DEPTH_CEILING);
  }

  int maxDecodeDepth() {
    return Math.min(decodeDepth, DEPTH_CEILING);
  }

  private LuaTable table(Meter meter) {
    var library = new LuaTable(meter);
    library.setField("_NAME", LuaString.of("cjson"));
    library.setField("_VERSION", LuaString.of("2.1.0"));
    library.setField("null", NULL);
    Builtin.define(library, "new", args -> args.push(create(meter)));
    Builtin.define(
        library, "encode", args -> args.push(new JsonEncoder(this, meter).encode(only(args))));
    Builtin.define(
        library,
        "decode",
        args -> {
          only(args);
          args.push(new JsonDecoder(this, args).decode());
        });
    setting(
        library,
        "encode_sparse_array",
        3,
        args -> {
          sparseToObject = flag(args, sparseToObject);
          sparseRatio = integer(args, 2, sparseRatio, 0, Integer.MAX_VALUE);
          sparseSafe = integer(args, 3, sparseSafe, 0, Integer.MAX_VALUE);
        });
    setting(
        library,
        "encode_max_depth",
        1,
        args -> encodeDepth = integer(args, 1, encodeDepth, 1, Integer.MAX_VALUE));
    setting(
        library,
        "decode_max_depth",
        1,
        args -> decodeDepth = integer(args, 1, decodeDepth, 1, Integer.MAX_VALUE));
    setting(
        library,
        "encode_number_precision",
        1,
        args -> precision = integer(args, 1, precision, 1, 14));
    setting(library, "encode_keep_buffer", 1, args -> keepsBuffer = flag(args, keepsBuffer));
    setting(
        library,
        "encode_invalid_numbers",
        1,
        args -> invalidNumbers = mode(args, invalidNumbers, "off", "on", "null"));
    setting(
        library,
        "decode_invalid_numbers",
        1,
        args -> decodesInvalidNumbers = flag(args, decodesInvalidNumbers));
    setting(
        library, "decode_array_with_array_mt", 1, args -> marksArrays = flag(args, marksArrays));
    return library;
  }

  private static @Nullable Object only(Arguments args) {
    if (args.count() != 1) {
      throw args.error(1, "expected 1 argument");
    }
    return args.get(1);
  }

  /** A function that changes those settings that it is given, and returns them all. */
  private static void setting(LuaTable library, String name, int count, Builtin.Body body) {
    Builtin.define(
        library,
        name,
        args -> {
          if (args.count() > count) {
            throw args.error(count + 1, "found too many arguments");
          }
          body.run(args);
        });
  }

  private static int integer(Arguments args, int number, int current, int min, int max) {
    int value = args.integerOr(number, current);
    if (value < min || value > max) {
      throw args.error(1, "expected integer between " + min + " and " + max);
    }
    args.pushNumber(value);
    return value;
  }

  private static boolean flag(Arguments args, boolean current) {
    return mode(args, current ? "on" : "off", "off", "on").equals("on");
  }

  private static String mode(Arguments args, String current, String... choices) {
    String mode = current;
    if (args.get(1) instanceof Boolean on) {
      mode = on ? "on" : "off";
    } else if (args.get(1) != null) {
      mode = args.choice(1, choices);
    }
    args.push(mode.equals("null") ? LuaString.of(mode) : Boolean.valueOf(mode.equals("on")));
    return mode;
  }
}
