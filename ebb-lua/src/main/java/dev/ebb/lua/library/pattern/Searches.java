package dev.ebb.lua.library.pattern;

import dev.ebb.lua.value.Buffer;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import dev.ebb.lua.vm.Arguments;
import dev.ebb.lua.vm.Builtin;
import dev.ebb.lua.vm.LuaFunction;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The functions of {@code string} that take a pattern. */
public final class Searches {
  private static final String SPECIALS = "^$*+?.([%-";
  private static final int MAX_CACHED_LENGTH = 128;

  /** Patterns that were used lately, by their hash. */
  private final @Nullable CompiledPattern[] cache = new CompiledPattern[64];

  private Searches() {}

  public static void install(LuaTable library) {
    var searches = new Searches();
    Builtin.define(library, "find", searches::find);
    Builtin.define(library, "match", searches::match);
    Builtin.define(library, "gmatch", searches::matchAll);
    Builtin.define(library, "gfind", searches::matchAll);
    Builtin.define(library, "gsub", searches::replaceAll);
  }

  /** A position from 1, given one that may count from the end; 0 if it is before the start. */
  public static long absolute(long position, LuaString string) {
    return position < 0 ? Math.max(0, position + string.length() + 1) : position;
  }

  private Match prepare(Arguments args, boolean mayAnchor) {
    LuaString subject = args.string(1);
    LuaString text = args.string(2);
    int slot = text.hashCode() & (cache.length - 1);
    CompiledPattern pattern = cache[slot];
    if (pattern == null || pattern.mayAnchor != mayAnchor || !pattern.text.equals(text)) {
      args.meter().charge((long) CompiledPattern.BYTES_PER_CHARACTER * text.length());
      pattern = new CompiledPattern(text, mayAnchor);
      cache[slot] = text.length() <= MAX_CACHED_LENGTH ? pattern : null;
    }
    return new Match(pattern, subject, args.meter());
  }

  private static int startOf(Arguments args) {
    LuaString subject = args.string(1);
    return (int) Math.min(subject.length(), Math.max(0, absolute(args.longOr(3, 1), subject) - 1));
  }

  private void find(Arguments args) {
    LuaString subject = args.string(1);
    if (LuaValues.isTrue(args.get(4)) || isPlain(args.string(2))) {
      findPlain(args, subject.bytes(), args.string(2).bytes());
      return;
    }
    Match match = prepare(args, true);
    if (!match.find(startOf(args))) {
      args.push(null);
      return;
    }
    args.pushNumber(match.start() + 1);
    args.pushNumber(match.end());
    for (int capture = 0; capture < match.captureCount(); capture++) {
      args.push(match.capture(capture));
    }
  }

  private static boolean isPlain(LuaString pattern) {
    for (int at = pattern.lengthToZero() - 1; at >= 0; at--) {
      if (SPECIALS.indexOf(pattern.at(at)) >= 0) {
        return false;
      }
    }
    return true;
  }

  private static void findPlain(Arguments args, byte[] subject, byte[] wanted) {
    Meter meter = args.meter();
    int length = wanted.length;
    meter.work(length);
    for (int at = startOf(args); at <= subject.length - length; at++) {
      meter.work(1);
      if (length == 0 || subject[at] == wanted[0]) {
        meter.scanned(length);
        if (Arrays.equals(subject, at, at + length, wanted, 0, length)) {
          args.pushNumber(at + 1);
          args.pushNumber(at + length);
          return;
        }
      }
    }
    args.push(null);
  }

  private void match(Arguments args) {
    Match match = prepare(args, true);
    if (match.find(startOf(args))) {
      pushCaptures(args, match);
    } else {
      args.push(null);
    }
  }

  private static void pushCaptures(Arguments args, Match match) {
    for (int capture = 0; capture < Math.max(1, match.captureCount()); capture++) {
      args.push(match.capture(capture));
    }
  }

  private void matchAll(Arguments args) {
    Match match = prepare(args, false);
    var iterator =
        new Builtin.Body() {
          private int from;

          @Override
          public void run(Arguments call) {
            if (match.find(from)) {
              from = Math.max(match.end(), match.start() + 1);
              pushCaptures(call, match);
            }
          }
        };
    args.push(new Builtin(iterator, match));
  }

  private void replaceAll(Arguments args) {
    Match match = prepare(args, true);
    byte[] subject = args.string(1).bytes();
    int limit = args.integerOr(4, subject.length + 1);
    LuaString template = LuaValues.toText(args.get(3));
    if (template == null
        && !(args.get(3) instanceof LuaTable || args.get(3) instanceof LuaFunction)) {
      throw args.error(3, "string/function/table expected");
    }
    var out = new Buffer(args.meter());
    args.push(out);
    args.push(match);
    int count = 0;
    int copied = 0;
    int from = 0;
    while (count < limit && (count == 0 || !match.isAnchored()) && match.find(from)) {
      count++;
      out.add(subject, copied, match.start());
      copied = match.end();
      from = Math.max(match.end(), match.start() + 1);
      if (template == null) {
        out.add(lookUpReplacement(args, match));
      } else {
        expand(template, match, out);
      }
      args.meter().work(template == null ? 1 : 1 + template.length());
    }
    out.add(subject, copied, subject.length);
    args.keepResults(0);
    args.push(out.build());
    args.pushNumber(count);
  }

  private static LuaString lookUpReplacement(Arguments args, Match match) {
    Object value =
        args.get(3) instanceof LuaTable table
            ? args.lua().operations().index(table, match.capture(0))
            : args.lua().call(args.get(3), match.captures());
    LuaString text = LuaValues.isTrue(value) ? LuaValues.toText(value) : match.whole();
    if (text == null) {
      throw LuaError.of("invalid replacement value (a " + LuaValues.typeName(value) + ")");
    }
    return text;
  }

  private static void expand(LuaString template, Match match, Buffer out) {
    int at = 0;
    while (at < template.length()) {
      int next = template.at(at++);
      if (next != '%') {
        out.add(next);
        continue;
      }
      int escaped = at < template.length() ? template.at(at++) : 0;
      if (escaped < '0' || escaped > '9') {
        out.add(escaped);
      } else {
        out.add(escaped == '0' ? match.whole() : LuaValues.describe(match.capture(escaped - '1')));
      }
    }
  }
}
