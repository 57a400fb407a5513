package dev.ebb.script;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.text.ByteStrings;
import dev.ebb.text.Words;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The first line of a script or a library, such as {@code #!lua flags=no-writes}. */
final class Shebang {
  private static final String ENGINE = "#!lua";
  private static final int MAX_BYTES = 64 << 10;

  private Shebang() {}

  static boolean starts(Bytes source) {
    return source.length() >= 2 && source.byteAt(0) == '#' && source.byteAt(1) == '!';
  }

  /** The source without its shebang. The line break stays, so that lines keep their numbers. */
  static Bytes codeOf(Bytes source) {
    int start = starts(source) ? lineEnd(source) : 0;
    return source.range(start, source.length() - start);
  }

  static Set<ScriptFlag> flagsOfScript(Bytes source) {
    Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
    if (!starts(source)) {
      return flags;
    }
    List<String> words =
        words(source, "Invalid script shebang", "Invalid engine in script shebang");
    if (!words.get(0).equals(ENGINE)) {
      throw ScriptException.of("Unexpected engine in script shebang: " + words.get(0));
    }
    for (String option : words.subList(1, words.size())) {
      if (!option.startsWith("flags=")) {
        throw ScriptException.of("Unknown lua shebang option: " + option);
      }
      String list = option.substring("flags=".length());
      for (String word : list.isEmpty() ? new String[0] : list.split(",", -1)) {
        ScriptFlag flag = ScriptFlag.named(word);
        if (flag == null) {
          throw ScriptException.of("Unexpected flag in script shebang: " + word);
        }
        flags.add(flag);
      }
    }
    return flags;
  }

  static String nameOfLibrary(Bytes source) {
    if (!starts(source)) {
      throw ScriptException.of("Missing library metadata");
    }
    List<String> words = words(source, "Invalid library metadata", "Invalid library metadata");
    String name = null;
    for (String option : words.subList(1, words.size())) {
      if (!option.toLowerCase(Locale.ROOT).startsWith("name=")) {
        throw ScriptException.of("Invalid metadata value given: " + option);
      }
      if (name != null) {
        throw ScriptException.of("Invalid metadata value, name argument was given multiple times");
      }
      name = option.substring("name=".length());
    }
    if (name == null) {
      throw ScriptException.of("Library name was not given");
    }
    Registration.checkName(name);
    if (!words.get(0).equalsIgnoreCase(ENGINE)) {
      throw ScriptException.of("Engine '" + words.get(0).substring(2) + "' not found");
    }
    return name;
  }

  private static List<String> words(Bytes source, String ifUnended, String ifMisquoted) {
    int end = lineEnd(source);
    if (end < 0) {
      throw ScriptException.of(ifUnended);
    }
    try {
      return ByteStrings.split(source.range(0, end).toLatin1());
    } catch (Words.UnbalancedQuotesException e) {
      throw ScriptException.of(ifMisquoted);
    }
  }

  private static int lineEnd(Bytes source) {
    for (int at = 0; at < Math.min(MAX_BYTES, source.length()); at++) {
      if (source.byteAt(at) == '\n') {
        return at;
      }
    }
    return -1;
  }
}
