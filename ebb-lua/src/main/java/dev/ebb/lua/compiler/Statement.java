package dev.ebb.lua.compiler;

import java.util.List;

/** A statement. */
sealed interface Statement {
  record Declare(List<Variable> variables, List<Expr> values) implements Statement {}

  record DeclareFunction(Variable variable, Expr.Function function) implements Statement {}

  record Assign(List<Expr> targets, List<Expr> values, int line) implements Statement {}

  record Invoke(Expr.Call call) implements Statement {}

  record Do(List<Statement> body) implements Statement {}

  record If(List<Branch> branches, List<Statement> otherwise) implements Statement {}

  record Branch(Expr condition, List<Statement> body) {}

  record While(Expr condition, List<Statement> body) implements Statement {}

  record Repeat(List<Statement> body, Expr condition) implements Statement {}

  /** The range is the start, the limit and the step. */
  record Count(Variable variable, List<Expr> range, List<Statement> body, int line)
      implements Statement {}

  record Iterate(List<Variable> variables, List<Expr> values, List<Statement> body, int line)
      implements Statement {}

  record Return(List<Expr> values) implements Statement {}

  record Break() implements Statement {}
}
