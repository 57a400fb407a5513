package dev.ebb.commands.key;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.ValueType;
import dev.ebb.text.Glob;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The options of SCAN and its kin.
 *
 * @param typeIndex the argument that names the wanted type, or 0
 */
public record ScanOptions(long count, Predicate<Bytes> pattern, int typeIndex, boolean withValues) {
  private static final long DEFAULT_COUNT = 10;

  /** Reads the options of a scan of a collection, or with no type, of a scan of the keys. */
  public static ScanOptions of(Call call, @Nullable ValueType scanned) {
    long count = DEFAULT_COUNT;
    Predicate<Bytes> pattern = name -> true;
    int typeIndex = 0;
    boolean withValues = true;
    for (int i = scanned == null ? 2 : 3; i < call.count(); i++) {
      boolean hasValue = i + 1 < call.count();
      if (hasValue && call.is(i, "COUNT")) {
        count = call.longAt(++i);
        if (count < 1) {
          throw Errors.syntax();
        }
      } else if (hasValue && call.is(i, "MATCH")) {
        pattern = patternAt(call, ++i);
      } else if (hasValue && scanned == null && call.is(i, "TYPE")) {
        typeIndex = ++i;
      } else if (!call.is(i, "NOVALUES")) {
        throw Errors.syntax();
      } else if (scanned == ValueType.HASH) {
        withValues = false;
      } else {
        throw Errors.of("NOVALUES option can only be used in HSCAN");
      }
    }
    return new ScanOptions(count, pattern, typeIndex, withValues);
  }

  /** Unlike other integers, a cursor may start with blanks, a plus or zeros. */
  public static long cursorAt(Call call, int index) {
    try {
      return Long.parseUnsignedLong(call.text(index).stripLeading());
    } catch (NumberFormatException e) {
      throw Errors.of("invalid cursor");
    }
  }

  /** A lone star takes even the empty name, which it would not as a glob. */
  static Predicate<Bytes> patternAt(Call call, int index) {
    String pattern = call.text(index);
    return pattern.equals("*") ? name -> true : new Glob(pattern)::matches;
  }
}
