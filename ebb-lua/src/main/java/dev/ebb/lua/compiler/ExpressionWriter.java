package dev.ebb.lua.compiler;

import static dev.ebb.lua.code.Instructions.ADD;
import static dev.ebb.lua.code.Instructions.ALL;
import static dev.ebb.lua.code.Instructions.CALL;
import static dev.ebb.lua.code.Instructions.CLOSURE;
import static dev.ebb.lua.code.Instructions.CONCAT;
import static dev.ebb.lua.code.Instructions.DIVIDE;
import static dev.ebb.lua.code.Instructions.GET;
import static dev.ebb.lua.code.Instructions.GET_CELL;
import static dev.ebb.lua.code.Instructions.GET_FIELD;
import static dev.ebb.lua.code.Instructions.GET_GLOBAL;
import static dev.ebb.lua.code.Instructions.GET_METHOD;
import static dev.ebb.lua.code.Instructions.GET_UPVALUE;
import static dev.ebb.lua.code.Instructions.IF_AT_MOST;
import static dev.ebb.lua.code.Instructions.IF_EQUAL;
import static dev.ebb.lua.code.Instructions.IF_LESS;
import static dev.ebb.lua.code.Instructions.IF_TRUE;
import static dev.ebb.lua.code.Instructions.JUMP;
import static dev.ebb.lua.code.Instructions.LENGTH;
import static dev.ebb.lua.code.Instructions.MODULO;
import static dev.ebb.lua.code.Instructions.MOVE;
import static dev.ebb.lua.code.Instructions.MULTIPLY;
import static dev.ebb.lua.code.Instructions.NEGATE;
import static dev.ebb.lua.code.Instructions.NEW_TABLE;
import static dev.ebb.lua.code.Instructions.NOT;
import static dev.ebb.lua.code.Instructions.POWER;
import static dev.ebb.lua.code.Instructions.SET;
import static dev.ebb.lua.code.Instructions.SET_LIST;
import static dev.ebb.lua.code.Instructions.SUBTRACT;
import static dev.ebb.lua.code.Instructions.UNLESS_AT_MOST;
import static dev.ebb.lua.code.Instructions.UNLESS_EQUAL;
import static dev.ebb.lua.code.Instructions.UNLESS_LESS;
import static dev.ebb.lua.code.Instructions.UNLESS_TRUE;
import static dev.ebb.lua.code.Instructions.VARARGS;

import dev.ebb.lua.value.LuaString;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the code of expressions. */
final class ExpressionWriter {
  /** Bounds the recursion over chains such as a + b + c, which the parser reads in a loop. */
  private static final int MAX_DEPTH = 1000;

  private static final int LIST_BATCH = 32;

  private final Assembler out;
  private int depth;

  ExpressionWriter(Assembler out, int depth) {
    this.out = out;
    this.depth = depth;
  }

  /** Evaluates into a new register. */
  int push(Expr expr) {
    int register = out.reserve(1);
    into(expr, register);
    return register;
  }

  /** An operand with the value: a constant, a variable's own register, or a new register. */
  int operand(Expr expr) {
    if (expr instanceof Expr.Constant constant) {
      return out.constant(constant.value());
    }
    return expr instanceof Expr.Local local && !local.variable().captured
        ? local.variable().register
        : push(expr);
  }

  /** As {@link #operand}, but reuses the target if it can, so that a chain needs one register. */
  private int firstOperand(Expr expr, int target) {
    if (!isScratch(target) || expr instanceof Expr.Constant || expr instanceof Expr.Local) {
      return operand(expr);
    }
    into(expr, target);
    return target;
  }

  /** Whether a register may hold partial results, with all above it free. */
  private boolean isScratch(int register) {
    return register >= out.firstTemporary && register == out.free - 1;
  }

  /**
   * Evaluates a list into new registers, cut or padded to the wanted count unless that is ALL.
   * Returns the count, which is ALL if it is known only at run time.
   */
  int pushAll(List<Expr> list, int wanted) {
    int first = out.free;
    for (int i = 0; i < list.size(); i++) {
      if (i == list.size() - 1 && list.get(i).hasManyValues()) {
        pushMany(list.get(i), wanted == ALL ? ALL : Math.max(0, wanted - i));
        if (wanted == ALL) {
          return ALL;
        }
      } else {
        push(list.get(i));
      }
    }
    if (wanted == ALL) {
      return list.size();
    }
    while (out.free < first + wanted) {
      push(new Expr.Constant(null));
    }
    out.free = first + wanted;
    return wanted;
  }

  private void pushMany(Expr expr, int wanted) {
    if (expr instanceof Expr.Call call) {
      call(call, CALL, wanted);
    } else {
      out.emit(VARARGS, out.free, wanted, 0);
    }
    out.reserve(Math.max(0, wanted));
  }

  /** Leaves the results from the first free register on, which it does not reserve. */
  void call(Expr.Call call, int op, int wanted) {
    int function = out.reserve(1);
    LuaString method = call.method();
    if (method == null) {
      into(call.target(), function);
    } else {
      int object = firstOperand(call.target(), function);
      out.free = function + 1;
      out.reserve(1);
      emit(call.line(), GET_METHOD, function, object, out.constant(method));
      name(0, call.target());
    }
    int count = pushAll(call.arguments(), ALL);
    emit(call.line(), op, function, count == ALL || method == null ? count : count + 1, wanted);
    if (method == null) {
      name(0, call.target());
    } else {
      out.name(0, "method", method);
    }
    out.free = function;
  }

  /** Evaluates into a register. A variable's register is written only by the last instruction. */
  void into(Expr expr, int target) {
    descend();
    int mark = out.free;
    if (expr instanceof Expr.Constant constant) {
      out.emit(MOVE, target, out.constant(constant.value()), 0);
    } else if (expr instanceof Expr.Local local) {
      out.emit(local.variable().captured ? GET_CELL : MOVE, target, local.variable().register, 0);
    } else if (expr instanceof Expr.Upvalue upvalue) {
      out.emit(GET_UPVALUE, target, upvalue.index(), 0);
    } else if (expr instanceof Expr.Global global) {
      emit(global.line(), GET_GLOBAL, target, out.constant(global.name()), 0);
    } else if (expr instanceof Expr.Group group) {
      into(group.inner(), target);
    } else if (expr instanceof Expr.Index index) {
      int table = firstOperand(index.table(), target);
      int op = fieldName(index) == null ? GET : GET_FIELD;
      emit(index.line(), op, target, table, operand(index.key()));
      name(0, index.table());
    } else if (expr instanceof Expr.Unary unary) {
      emit(unary.line(), unaryOp(unary), target, firstOperand(unary.operand(), target), 0);
      name(0, unary.operand());
    } else if (expr instanceof Expr.Binary binary && !isLogical(binary)) {
      binary(binary, target);
    } else if (expr instanceof Expr.Function function) {
      out.emit(CLOSURE, target, out.child(StatementWriter.compile(function, out.source, depth)), 0);
    } else if (!isScratch(target)) {
      out.emit(MOVE, target, push(expr), 0);
    } else if (expr instanceof Expr.Binary logical) {
      List<Integer> done = new ArrayList<>();
      into(logical.left(), target);
      out.jump(done, logical.operator() == Token.OR ? IF_TRUE : UNLESS_TRUE, target, 0);
      into(logical.right(), target);
      out.land(done);
    } else if (expr instanceof Expr.Table table) {
      table(table.fields(), target);
    } else {
      out.free = target;
      pushMany(expr, 1);
    }
    out.free = mark;
    depth--;
  }

  private static int unaryOp(Expr.Unary unary) {
    return switch (unary.operator()) {
      case MINUS -> NEGATE;
      case HASH -> LENGTH;
      default -> NOT;
    };
  }

  private static boolean isLogical(Expr.Binary binary) {
    return binary.operator() == Token.AND || binary.operator() == Token.OR;
  }

  private void binary(Expr.Binary binary, int target) {
    switch (binary.operator()) {
      case PLUS -> arithmetic(ADD, binary, target);
      case MINUS -> arithmetic(SUBTRACT, binary, target);
      case STAR -> arithmetic(MULTIPLY, binary, target);
      case SLASH -> arithmetic(DIVIDE, binary, target);
      case PERCENT -> arithmetic(MODULO, binary, target);
      case CARET -> arithmetic(POWER, binary, target);
      case CONCAT -> concat(binary, target);
      default -> {
        List<Integer> holds = new ArrayList<>();
        List<Integer> done = new ArrayList<>();
        branch(binary, true, holds);
        out.emit(MOVE, target, out.constant(false), 0);
        out.jump(done, JUMP, 0, 0);
        out.land(holds);
        out.emit(MOVE, target, out.constant(true), 0);
        out.land(done);
      }
    }
  }

  private void arithmetic(int op, Expr.Binary binary, int target) {
    emit(binary.line(), op, target, firstOperand(binary.left(), target), operand(binary.right()));
    name(0, binary.left());
    name(1, binary.right());
  }

  private void concat(Expr.Binary chain, int target) {
    List<Expr> parts = new ArrayList<>();
    Expr rest = chain;
    while (rest instanceof Expr.Binary link && link.operator() == Token.CONCAT) {
      parts.add(link.left());
      rest = link.right();
    }
    parts.add(rest);
    int first = out.free;
    parts.forEach(this::push);
    emit(chain.line(), CONCAT, target, first, parts.size());
    for (int i = 0; i < parts.size(); i++) {
      name(i, parts.get(i));
    }
  }

  private void table(List<Expr.Field> fields, int target) {
    int items = (int) fields.stream().filter(field -> field.key() == null).count();
    Expr.Field last = fields.isEmpty() ? null : fields.get(fields.size() - 1);
    boolean open = last != null && last.key() == null && last.value().hasManyValues();
    out.emit(NEW_TABLE, target, open ? items - 1 : items, 0);
    int nextIndex = 1;
    for (Expr.Field field : open ? fields.subList(0, fields.size() - 1) : fields) {
      if (field.key() != null) {
        int mark = out.free;
        emit(field.line(), SET, target, operand(field.key()), operand(field.value()));
        out.free = mark;
      } else if (push(field.value()) == target + LIST_BATCH) {
        out.emit(SET_LIST, target, LIST_BATCH, nextIndex);
        nextIndex += LIST_BATCH;
        out.free = target + 1;
      }
    }
    if (last != null && open) {
      pushMany(last.value(), ALL);
      out.emit(SET_LIST, target, ALL, nextIndex);
    } else if (out.free > target + 1) {
      out.emit(SET_LIST, target, out.free - target - 1, nextIndex);
    }
  }

  /** Jumps if the condition's truth is as given, and otherwise falls through. */
  void branch(Expr condition, boolean when, List<Integer> jumps) {
    descend();
    int mark = out.free;
    if (condition instanceof Expr.Group group) {
      branch(group.inner(), when, jumps);
    } else if (condition instanceof Expr.Unary unary && unary.operator() == Token.NOT) {
      branch(unary.operand(), !when, jumps);
    } else if (condition instanceof Expr.Binary binary && isLogical(binary)) {
      boolean decisive = binary.operator() == Token.OR;
      List<Integer> past = new ArrayList<>();
      branch(binary.left(), decisive, decisive == when ? jumps : past);
      branch(binary.right(), when, jumps);
      out.land(past);
    } else if (condition instanceof Expr.Binary binary && comparison(binary, when) != JUMP) {
      int left = operand(binary.left());
      int right = operand(binary.right());
      boolean swap = binary.operator() == Token.GREATER || binary.operator() == Token.AT_LEAST;
      out.line = binary.line();
      out.jump(jumps, comparison(binary, when), swap ? right : left, swap ? left : right);
    } else {
      out.jump(jumps, when ? IF_TRUE : UNLESS_TRUE, operand(condition), 0);
    }
    out.free = mark;
    depth--;
  }

  /** The jump for a comparison, or JUMP for any other operator. */
  private static int comparison(Expr.Binary binary, boolean when) {
    return switch (binary.operator()) {
      case EQUAL -> when ? IF_EQUAL : UNLESS_EQUAL;
      case NOT_EQUAL -> when ? UNLESS_EQUAL : IF_EQUAL;
      case LESS, GREATER -> when ? IF_LESS : UNLESS_LESS;
      case AT_MOST, AT_LEAST -> when ? IF_AT_MOST : UNLESS_AT_MOST;
      default -> JUMP;
    };
  }

  /** Notes the name, if it has one, of what the last instruction's operand was read from. */
  void name(int operand, Expr expr) {
    if (expr instanceof Expr.Local local) {
      out.name(operand, "local", local.variable().name);
    } else if (expr instanceof Expr.Upvalue upvalue) {
      out.name(operand, "upvalue", upvalue.name());
    } else if (expr instanceof Expr.Global global) {
      out.name(operand, "global", global.name());
    } else if (expr instanceof Expr.Index index) {
      out.name(operand, "field", Objects.requireNonNullElse(fieldName(index), LuaString.of("?")));
    } else if (expr instanceof Expr.Group group) {
      name(operand, group.inner());
    }
  }

  private static @Nullable LuaString fieldName(Expr.Index index) {
    return index.key() instanceof Expr.Constant key && key.value() instanceof LuaString name
        ? name
        : null;
  }

  /** The line is set only now, after the operands have been written with theirs. */
  void emit(int line, int op, int a, int b, int c) {
    out.line = line;
    out.emit(op, a, b, c);
  }

  private void descend() {
    if (++depth > MAX_DEPTH) {
      throw out.tooComplex();
    }
  }
}
