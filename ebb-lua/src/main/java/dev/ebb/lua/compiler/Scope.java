package dev.ebb.lua.compiler;

import dev.ebb.lua.value.LuaString;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The names that are visible in a function while it is parsed. */
final class Scope {
  private static final int MAX_LOCALS = 200;
  private static final int MAX_UPVALUES = 60;

  private final @Nullable Scope outer;
  final List<Expr> captures = new ArrayList<>();
  boolean hasVarargs;
  boolean usesVarargs;
  int openLoops;

  private final List<Variable> visible = new ArrayList<>();
  private final Lexer lexer;
  private final int line;

  /** The line is where the function starts, and 0 for a chunk. */
  Scope(@Nullable Scope outer, Lexer lexer, int line) {
    this.outer = outer;
    this.lexer = lexer;
    this.line = line;
  }

  void declare(List<Variable> variables) {
    visible.addAll(variables);
    checkLimit(visible.size(), MAX_LOCALS, "local variables");
  }

  int mark() {
    return visible.size();
  }

  void forgetSince(int mark) {
    visible.subList(mark, visible.size()).clear();
  }

  Expr resolve(LuaString name) {
    for (int i = visible.size() - 1; i >= 0; i--) {
      if (visible.get(i).name.equals(name)) {
        visible.get(i).used = true;
        return new Expr.Local(visible.get(i));
      }
    }
    Expr outside = outer == null ? new Expr.Global(name, lexer.previousLine) : outer.resolve(name);
    if (outside instanceof Expr.Global) {
      return outside;
    }
    if (outside instanceof Expr.Local local) {
      local.variable().captured = true;
    }
    if (!captures.contains(outside)) {
      captures.add(outside);
      checkLimit(captures.size(), MAX_UPVALUES, "upvalues");
    }
    return new Expr.Upvalue(captures.indexOf(outside), name);
  }

  private void checkLimit(int count, int limit, String what) {
    if (count > limit) {
      String function = line == 0 ? "main function" : "function at line " + line;
      throw lexer.plainError(function + " has more than " + limit + " " + what);
    }
  }
}
