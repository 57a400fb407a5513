package dev.ebb.lua.compiler;

import dev.ebb.lua.value.LuaString;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An expression, with its names resolved. A line is the one that its errors are reported at. */
sealed interface Expr {
  record Constant(@Nullable Object value) implements Expr {}

  record Varargs() implements Expr {}

  record Local(Variable variable) implements Expr {}

  record Upvalue(int index, LuaString name) implements Expr {}

  record Global(LuaString name, int line) implements Expr {}

  record Index(Expr table, Expr key, int line) implements Expr {}

  /** With a method, the target is the object that the method is looked up in. */
  record Call(Expr target, @Nullable LuaString method, List<Expr> arguments, int line)
      implements Expr {}

  /** Parentheses, which cut a call or varargs down to one value. */
  record Group(Expr inner) implements Expr {}

  record Unary(Token operator, Expr operand, int line) implements Expr {}

  record Binary(Token operator, Expr left, Expr right, int line) implements Expr {}

  record Table(List<Field> fields) implements Expr {}

  /** A field of a table constructor. List items have no key. */
  record Field(@Nullable Expr key, Expr value, int line) {}

  /**
   * A function.
   *
   * @param arg the table of extra arguments that Lua 5.0 had, if the body names it
   * @param captures the {@link Local} or {@link Upvalue} outside that each upvalue stands for
   */
  record Function(
      List<Variable> parameters,
      boolean hasVarargs,
      @Nullable Variable arg,
      boolean usesVarargs,
      List<Expr> captures,
      List<Statement> body)
      implements Expr {}

  default boolean hasManyValues() {
    return this instanceof Call || this instanceof Varargs;
  }
}
