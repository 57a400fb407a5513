package dev.ebb.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.resp.Request;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.text.Doubles;
import java.util.Arrays;

/** The arguments of {@code redis.call} as a request. Strings are read where they lie. */
final class ScriptRequest implements Request {
  private static final int BYTES_PER_ARGUMENT = 120;
  private static final int KEPT_ARGUMENTS = 4096;
  private static final byte[] NOTHING = {};
  private static final byte[] NEGATIVE_NAN = "-nan".getBytes(ISO_8859_1);

  private Slice[] arguments = {};
  private byte[] digits = NOTHING;
  private int count;
  private long byteCount;

  void read(Arguments args) {
    if (args.count() == 0) {
      throw ScriptException.of("Please specify at least one argument for this redis lib call");
    }
    if (args.count() > arguments.length) {
      args.meter().checkFits((long) BYTES_PER_ARGUMENT * args.count());
      arguments = new Slice[2 * args.count()];
      Arrays.setAll(arguments, unused -> new Slice());
      digits = new byte[arguments.length * Doubles.MAX_LENGTH];
    }
    count = args.count();
    byteCount = 0;
    for (int i = 0; i < count; i++) {
      Object value = args.get(i + 1);
      if (value instanceof LuaString string) {
        arguments[i].wrap(string.bytes(), 0, string.length());
      } else if (value instanceof Double number) {
        spell(number, arguments[i], i * Doubles.MAX_LENGTH);
      } else {
        throw ScriptException.of("Lua redis lib command arguments must be strings or integers");
      }
      byteCount += arguments[i].length();
    }
    args.meter().scanned(byteCount);
  }

  /** With all its digits, where {@code tostring} keeps 14. Adding zero makes the two zeros one. */
  private void spell(double number, Slice target, int at) {
    if (Double.isNaN(number) && Double.doubleToRawLongBits(number) < 0) {
      target.wrap(NEGATIVE_NAN, 0, NEGATIVE_NAN.length);
    } else {
      target.wrap(digits, at, Doubles.format(number + 0.0, digits, at) - at);
    }
  }

  /** Lets go of the script's strings. */
  void release() {
    for (int i = 0; i < count; i++) {
      arguments[i].wrap(NOTHING, 0, 0);
    }
    count = 0;
    if (arguments.length > KEPT_ARGUMENTS) {
      arguments = new Slice[0];
      digits = NOTHING;
    }
  }

  @Override
  public int count() {
    return count;
  }

  @Override
  public Bytes argument(int index) {
    return arguments[index];
  }

  @Override
  public long byteCount() {
    return byteCount;
  }

  @Override
  public long knownHash(int index) {
    return UNKNOWN_HASH;
  }
}
