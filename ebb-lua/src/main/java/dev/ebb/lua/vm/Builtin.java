package dev.ebb.lua.vm;

import dev.ebb.lua.value.Census;
import dev.ebb.lua.value.LuaTable;
import org.jspecify.annotations.Nullable;

/** A function written in Java. */
public final class Builtin extends LuaFunction {
  /** Reads its arguments, and pushes its results. */
  @FunctionalInterface
  public interface Body {
    void run(Arguments arguments);
  }

  final Body body;
  private final @Nullable Object retained;

  public Builtin(Body body) {
    this(body, null);
  }

  /** For a body that keeps a script's value alive, which then counts as the script's memory. */
  public Builtin(Body body, @Nullable Object retained) {
    this.body = body;
    this.retained = retained;
  }

  public static void define(LuaTable library, String name, Body body) {
    library.setField(name, new Builtin(body));
  }

  @Override
  protected long measure(Census census) {
    census.visit(retained);
    return 96;
  }
}
