package dev.ebb.lua.compiler;

import static dev.ebb.lua.code.Instructions.ALL;
import static dev.ebb.lua.code.Instructions.CALL;
import static dev.ebb.lua.code.Instructions.FOR_NEXT;
import static dev.ebb.lua.code.Instructions.FOR_START;
import static dev.ebb.lua.code.Instructions.ITERATE;
import static dev.ebb.lua.code.Instructions.ITERATE_NEXT;
import static dev.ebb.lua.code.Instructions.JUMP;
import static dev.ebb.lua.code.Instructions.MOVE;
import static dev.ebb.lua.code.Instructions.NEW_CELL;
import static dev.ebb.lua.code.Instructions.RETURN;
import static dev.ebb.lua.code.Instructions.SET;
import static dev.ebb.lua.code.Instructions.SET_CELL;
import static dev.ebb.lua.code.Instructions.SET_GLOBAL;
import static dev.ebb.lua.code.Instructions.SET_UPVALUE;
import static dev.ebb.lua.code.Instructions.TAIL_CALL;
import static dev.ebb.lua.code.Instructions.VARARG_TABLE;

import dev.ebb.lua.code.Prototype;
import dev.ebb.lua.value.LuaString;
import java.util.ArrayList;
import java.util.List;

/** Writes the code of one function's statements. */
final class StatementWriter {
  private final Assembler out;
  private final ExpressionWriter expressions;
  private List<Integer> breaks = new ArrayList<>();

  private StatementWriter(LuaString source, int depth) {
    out = new Assembler(source);
    expressions = new ExpressionWriter(out, depth);
  }

  /** The depth is that of the expression in which the function stands. */
  static Prototype compile(Expr.Function function, LuaString source, int depth) {
    return new StatementWriter(source, depth).function(function);
  }

  private Prototype function(Expr.Function function) {
    bind(function.parameters(), out.reserve(function.parameters().size()));
    Variable arg = function.arg();
    if (arg != null) {
      int register = out.reserve(1);
      out.emit(function.usesVarargs() ? MOVE : VARARG_TABLE, register, out.constant(null), 0);
      bind(List.of(arg), register);
    }
    block(function.body());
    out.emit(RETURN, 0, 0, 0);
    return out.finish(function);
  }

  /** Makes variables of the topmost registers, which hold their first values. */
  private void bind(List<Variable> variables, int first) {
    int register = first;
    for (Variable variable : variables) {
      variable.register = register++;
      if (variable.captured) {
        out.emit(NEW_CELL, variable.register, variable.register, 0);
      }
    }
    out.firstTemporary = out.free;
  }

  private void block(List<Statement> body) {
    int mark = out.free;
    body.forEach(this::statement);
    release(mark);
  }

  private void release(int mark) {
    out.free = mark;
    out.firstTemporary = mark;
  }

  private void statement(Statement statement) {
    int first = out.free;
    if (statement instanceof Statement.Declare declare) {
      expressions.pushAll(declare.values(), declare.variables().size());
      bind(declare.variables(), first);
    } else if (statement instanceof Statement.DeclareFunction declare) {
      bind(List.of(declare.variable()), expressions.push(new Expr.Constant(null)));
      assignOne(new Expr.Local(declare.variable()), declare.function(), out.line);
    } else if (statement instanceof Statement.Assign assign) {
      assign(assign);
    } else if (statement instanceof Statement.Invoke invoke) {
      expressions.call(invoke.call(), CALL, 0);
    } else if (statement instanceof Statement.Do group) {
      block(group.body());
    } else if (statement instanceof Statement.If conditional) {
      conditional(conditional);
    } else if (statement instanceof Statement.Return exit) {
      exit(exit.values());
    } else if (statement instanceof Statement.Break) {
      out.jump(breaks, JUMP, 0, 0);
    } else {
      loop(statement);
    }
    out.free = out.firstTemporary;
  }

  private void exit(List<Expr> values) {
    int first = out.free;
    if (values.size() == 1 && values.get(0) instanceof Expr.Call call) {
      expressions.call(call, TAIL_CALL, ALL);
      out.emit(RETURN, first, ALL, 0);
    } else {
      out.emit(RETURN, first, expressions.pushAll(values, ALL), 0);
    }
  }

  private void conditional(Statement.If conditional) {
    List<Integer> done = new ArrayList<>();
    int left = conditional.branches().size();
    for (Statement.Branch branch : conditional.branches()) {
      List<Integer> next = new ArrayList<>();
      expressions.branch(branch.condition(), false, next);
      block(branch.body());
      if (--left > 0 || !conditional.otherwise().isEmpty()) {
        out.jump(done, JUMP, 0, 0);
      }
      out.land(next);
    }
    block(conditional.otherwise());
    out.land(done);
  }

  private void loop(Statement loop) {
    List<Integer> outerBreaks = breaks;
    breaks = new ArrayList<>();
    int first = out.free;
    int start = out.position();
    if (loop instanceof Statement.While whileLoop) {
      expressions.branch(whileLoop.condition(), false, breaks);
      block(whileLoop.body());
      out.jumpBack(start, JUMP, 0);
    } else if (loop instanceof Statement.Repeat repeat) {
      repeat.body().forEach(this::statement);
      expressions.branch(repeat.condition(), true, breaks);
      out.jumpBack(start, JUMP, 0);
    } else if (loop instanceof Statement.Count count) {
      count.range().forEach(expressions::push);
      out.line = count.line();
      int body = forBody(FOR_START, first, List.of(count.variable()), count.body());
      out.line = count.line();
      out.jumpBack(body, FOR_NEXT, first);
    } else {
      iterate((Statement.Iterate) loop, first);
    }
    out.land(breaks);
    breaks = outerBreaks;
    release(first);
  }

  private void iterate(Statement.Iterate loop, int first) {
    expressions.pushAll(loop.values(), 3);
    int body = forBody(JUMP, first, loop.variables(), loop.body());
    out.free = first + 3;
    int call = out.reserve(3);
    expressions.emit(loop.line(), ITERATE, first, 0, 0);
    out.emit(CALL, call, 2, loop.variables().size());
    out.jumpBack(body, ITERATE_NEXT, first);
  }

  /** Writes a jump over the body to the loop's test, then the body. Returns where that starts. */
  private int forBody(int entry, int first, List<Variable> variables, List<Statement> body) {
    List<Integer> toTest = new ArrayList<>();
    out.jump(toTest, entry, first, 0);
    int start = out.position();
    bind(variables, out.reserve(variables.size()));
    block(body);
    out.land(toTest);
    return start;
  }

  private void assign(Statement.Assign assign) {
    List<Expr> targets = assign.targets();
    if (targets.size() == 1 && assign.values().size() == 1) {
      assignOne(targets.get(0), assign.values().get(0), assign.line());
      return;
    }
    // Tables and keys are copied first, since the assignment may change the variables they are in.
    int[] tables = new int[targets.size()];
    for (int i = 0; i < tables.length; i++) {
      if (targets.get(i) instanceof Expr.Index index) {
        tables[i] = expressions.push(index.table());
        expressions.push(index.key());
      }
    }
    int values = out.free;
    expressions.pushAll(assign.values(), tables.length);
    for (int i = tables.length - 1; i >= 0; i--) {
      store(targets.get(i), tables[i], tables[i] + 1, values + i, assign.line());
    }
  }

  private void assignOne(Expr target, Expr value, int line) {
    if (target instanceof Expr.Local local && !local.variable().captured) {
      expressions.into(value, local.variable().register);
    } else if (target instanceof Expr.Index index) {
      Expr table = index.table();
      int register =
          table instanceof Expr.Local ? expressions.operand(table) : expressions.push(table);
      store(target, register, expressions.operand(index.key()), expressions.operand(value), line);
    } else {
      store(target, 0, 0, expressions.operand(value), line);
    }
  }

  /** The table and the key matter only if the target is an index. */
  private void store(Expr target, int table, int key, int value, int line) {
    out.line = line;
    if (target instanceof Expr.Index index) {
      out.emit(SET, table, key, value);
      expressions.name(0, index.table());
    } else if (target instanceof Expr.Local local) {
      out.emit(local.variable().captured ? SET_CELL : MOVE, local.variable().register, value, 0);
    } else if (target instanceof Expr.Upvalue upvalue) {
      out.emit(SET_UPVALUE, upvalue.index(), value, 0);
    } else {
      out.emit(SET_GLOBAL, 0, out.constant(((Expr.Global) target).name()), value);
    }
  }
}
