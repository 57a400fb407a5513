package dev.ebb.script;

import dev.ebb.lua.vm.LuaFunction;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Something that EVAL or FCALL can run.
 *
 * @param name a script's digest, or a function's name
 * @param flags none for a script without a shebang
 */
public record Script(
    Kind kind,
    String name,
    LuaFunction function,
    Set<ScriptFlag> flags,
    @Nullable String description) {

  /** How it came to the server. */
  public enum Kind {
    /** It has declared nothing, so each of its commands is judged when it comes. */
    PLAIN,
    SHEBANG,
    FUNCTION
  }

  public boolean isFunction() {
    return kind == Kind.FUNCTION;
  }

  /** Whether it counts as a write from its start, whatever it then does. */
  public boolean declaresWrites() {
    return kind != Kind.PLAIN && mayWrite();
  }

  public boolean mayWrite() {
    return !flags.contains(ScriptFlag.NO_WRITES);
  }
}
