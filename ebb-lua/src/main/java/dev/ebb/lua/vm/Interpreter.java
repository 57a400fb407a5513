package dev.ebb.lua.vm;

import static dev.ebb.lua.code.Instructions.ADD;
import static dev.ebb.lua.code.Instructions.ALL;
import static dev.ebb.lua.code.Instructions.CALL;
import static dev.ebb.lua.code.Instructions.CLOSURE;
import static dev.ebb.lua.code.Instructions.CONCAT;
import static dev.ebb.lua.code.Instructions.DIVIDE;
import static dev.ebb.lua.code.Instructions.FOR_NEXT;
import static dev.ebb.lua.code.Instructions.FOR_START;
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
import static dev.ebb.lua.code.Instructions.ITERATE;
import static dev.ebb.lua.code.Instructions.ITERATE_NEXT;
import static dev.ebb.lua.code.Instructions.JUMP;
import static dev.ebb.lua.code.Instructions.LENGTH;
import static dev.ebb.lua.code.Instructions.MODULO;
import static dev.ebb.lua.code.Instructions.MOVE;
import static dev.ebb.lua.code.Instructions.MULTIPLY;
import static dev.ebb.lua.code.Instructions.NEGATE;
import static dev.ebb.lua.code.Instructions.NEW_CELL;
import static dev.ebb.lua.code.Instructions.NEW_TABLE;
import static dev.ebb.lua.code.Instructions.NOT;
import static dev.ebb.lua.code.Instructions.POWER;
import static dev.ebb.lua.code.Instructions.RETURN;
import static dev.ebb.lua.code.Instructions.SET;
import static dev.ebb.lua.code.Instructions.SET_CELL;
import static dev.ebb.lua.code.Instructions.SET_GLOBAL;
import static dev.ebb.lua.code.Instructions.SET_LIST;
import static dev.ebb.lua.code.Instructions.SET_UPVALUE;
import static dev.ebb.lua.code.Instructions.SUBTRACT;
import static dev.ebb.lua.code.Instructions.TAIL_CALL;
import static dev.ebb.lua.code.Instructions.UNLESS_AT_MOST;
import static dev.ebb.lua.code.Instructions.UNLESS_EQUAL;
import static dev.ebb.lua.code.Instructions.UNLESS_LESS;
import static dev.ebb.lua.code.Instructions.UNLESS_TRUE;
import static dev.ebb.lua.code.Instructions.VARARGS;
import static dev.ebb.lua.code.Instructions.VARARG_TABLE;
import static dev.ebb.lua.code.Instructions.a;
import static dev.ebb.lua.code.Instructions.b;
import static dev.ebb.lua.code.Instructions.c;
import static dev.ebb.lua.code.Instructions.op;
import static java.util.Objects.requireNonNull;

import dev.ebb.lua.code.Prototype;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.LuaTable;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.lua.value.Meter;
import org.jspecify.annotations.Nullable;

/** Runs {@link dev.ebb.lua.code.Instructions}. */
final class Interpreter {
  private final Lua lua;
  private final Operations operations;
  private final Meter meter;

  Interpreter(Lua lua, Operations operations, Meter meter) {
    this.lua = lua;
    this.operations = operations;
    this.meter = meter;
  }

  /** Runs until the frames above the floor have returned, or the thread has yielded. */
  void run(Coroutine thread, Frame floor) {
    while (thread.frame != floor && thread.status == Coroutine.Status.RUNNING) {
      runFrame(thread, thread.frame);
    }
  }

  /**
   * Runs until another frame is on top. Whatever may call a function may also replace the stack
   * with a larger one, so such instructions store their result only afterwards.
   */
  private void runFrame(Coroutine thread, Frame frame) {
    Closure closure = requireNonNull(frame.closure);
    long[] code = closure.prototype.code;
    @Nullable Object[] constants = closure.prototype.constants;
    int base = frame.base;
    int pc = frame.pc;
    while (true) {
      long instruction = code[pc++];
      frame.pc = pc;
      @Nullable Object[] stack = thread.stack;
      int a = a(instruction);
      int b = b(instruction);
      int c = c(instruction);
      switch (op(instruction)) {
        case MOVE -> stack[base + a] = value(stack, base, constants, b);
        case NEW_CELL -> {
          meter.charge(Cell.BYTES);
          stack[base + a] = new Cell(value(stack, base, constants, b));
        }
        case GET_CELL -> stack[base + a] = cell(stack, base + b).value;
        case SET_CELL -> cell(stack, base + a).value = value(stack, base, constants, b);
        case GET_UPVALUE -> stack[base + a] = closure.upvalues[b].value;
        case SET_UPVALUE -> closure.upvalues[a].value = value(stack, base, constants, b);
        case GET_GLOBAL -> store(thread, base + a, field(lua.globals, constants[~b]));
        case SET_GLOBAL -> set(lua.globals, constants[~b], value(stack, base, constants, c));
        case GET ->
            store(
                thread,
                base + a,
                get(value(stack, base, constants, b), value(stack, base, constants, c)));
        case GET_FIELD ->
            store(thread, base + a, field(value(stack, base, constants, b), constants[~c]));
        case SET ->
            set(
                stack[base + a],
                value(stack, base, constants, b),
                value(stack, base, constants, c));
        case GET_METHOD -> {
          Object object = value(stack, base, constants, b);
          stack[base + a + 1] = object;
          store(thread, base + a, field(object, constants[~c]));
        }
        case NEW_TABLE -> stack[base + a] = new LuaTable(meter, b);
        case SET_LIST ->
            ((LuaTable) requireNonNull(stack[base + a]))
                .setAll(c, stack, base + a + 1, count(thread, base + a + 1, b));
        case ADD ->
            store(
                thread,
                base + a,
                add(value(stack, base, constants, b), value(stack, base, constants, c)));
        case SUBTRACT ->
            store(
                thread,
                base + a,
                subtract(value(stack, base, constants, b), value(stack, base, constants, c)));
        case MULTIPLY, DIVIDE, MODULO, POWER ->
            store(
                thread,
                base + a,
                scale(
                    op(instruction),
                    value(stack, base, constants, b),
                    value(stack, base, constants, c)));
        case NEGATE -> {
          Object operand = value(stack, base, constants, b);
          store(thread, base + a, operations.arithmetic(Event.UNM, operand, operand));
        }
        case NOT -> stack[base + a] = !LuaValues.isTrue(value(stack, base, constants, b));
        case LENGTH -> stack[base + a] = operations.length(value(stack, base, constants, b));
        case CONCAT -> store(thread, base + a, operations.concat(thread, base + b, c));
        case JUMP -> pc += a < 0 ? loopBack(a) : a;
        case IF_EQUAL, UNLESS_EQUAL -> {
          boolean holds =
              operations.equal(value(stack, base, constants, b), value(stack, base, constants, c));
          if (holds == (op(instruction) == IF_EQUAL)) {
            pc += a;
          }
        }
        case IF_LESS, UNLESS_LESS -> {
          boolean holds =
              operations.less(value(stack, base, constants, b), value(stack, base, constants, c));
          if (holds == (op(instruction) == IF_LESS)) {
            pc += a;
          }
        }
        case IF_AT_MOST, UNLESS_AT_MOST -> {
          boolean holds =
              operations.atMost(value(stack, base, constants, b), value(stack, base, constants, c));
          if (holds == (op(instruction) == IF_AT_MOST)) {
            pc += a;
          }
        }
        case IF_TRUE, UNLESS_TRUE -> {
          if (LuaValues.isTrue(value(stack, base, constants, b)) == (op(instruction) == IF_TRUE)) {
            pc += a;
          }
        }
        case CALL -> {
          thread.startCall(base + a, count(thread, base + a + 1, b), c);
          if (thread.frame != frame) {
            return;
          }
        }
        case TAIL_CALL -> {
          if (thread.startTailCall(base + a, count(thread, base + a + 1, b))
              || thread.frame != frame) {
            return;
          }
        }
        case RETURN -> {
          thread.finishCall(base + a, count(thread, base + a, b));
          return;
        }
        case FOR_START -> {
          startCounting(stack, base + b);
          pc += a;
        }
        case FOR_NEXT -> {
          if (countOn(stack, base + b)) {
            pc += loopBack(a);
          }
        }
        case ITERATE -> {
          stack[base + a + 3] = stack[base + a];
          stack[base + a + 4] = stack[base + a + 1];
          stack[base + a + 5] = stack[base + a + 2];
        }
        case ITERATE_NEXT -> {
          if (stack[base + b + 3] != null) {
            stack[base + b + 2] = stack[base + b + 3];
            pc += loopBack(a);
          }
        }
        case CLOSURE -> stack[base + a] = instantiate(closure, b, stack, base);
        case VARARGS -> copyVarargs(thread, frame.varargs, base + a, b);
        case VARARG_TABLE -> stack[base + a] = varargTable(frame.varargs);
        default -> throw new IllegalStateException("no instruction " + op(instruction));
      }
    }
  }

  private static @Nullable Object value(
      @Nullable Object[] stack, int base, @Nullable Object[] constants, int operand) {
    return operand >= 0 ? stack[base + operand] : constants[~operand];
  }

  private static void store(Coroutine thread, int slot, @Nullable Object value) {
    thread.stack[slot] = value;
  }

  private static Cell cell(@Nullable Object[] stack, int slot) {
    return (Cell) requireNonNull(stack[slot]);
  }

  private static int count(Coroutine thread, int first, int operand) {
    return operand == ALL ? thread.top - first : operand;
  }

  /** Counts a turn of a loop as work, by the loop's length. */
  private int loopBack(int offset) {
    meter.work(-offset);
    return offset;
  }

  private @Nullable Object field(@Nullable Object container, @Nullable Object name) {
    if (container instanceof LuaTable table) {
      Object value = table.getField((LuaString) requireNonNull(name));
      if (value != null || table.metatable() == null) {
        return value;
      }
    }
    return operations.index(container, name);
  }

  private @Nullable Object get(@Nullable Object container, @Nullable Object key) {
    return container instanceof LuaTable table && table.metatable() == null
        ? table.get(key)
        : operations.index(container, key);
  }

  private void set(@Nullable Object container, @Nullable Object key, @Nullable Object value) {
    if (container instanceof LuaTable table && table.metatable() == null) {
      table.set(key, value);
    } else {
      operations.assign(container, key, value);
    }
  }

  private @Nullable Object add(@Nullable Object left, @Nullable Object right) {
    if (left instanceof Double x && right instanceof Double y) {
      return x + y;
    }
    return operations.arithmetic(Event.ADD, left, right);
  }

  private @Nullable Object subtract(@Nullable Object left, @Nullable Object right) {
    if (left instanceof Double x && right instanceof Double y) {
      return x - y;
    }
    return operations.arithmetic(Event.SUB, left, right);
  }

  private @Nullable Object scale(int op, @Nullable Object left, @Nullable Object right) {
    Event event =
        switch (op) {
          case MULTIPLY -> Event.MUL;
          case DIVIDE -> Event.DIV;
          case MODULO -> Event.MOD;
          default -> Event.POW;
        };
    return operations.arithmetic(event, left, right);
  }

  private void startCounting(@Nullable Object[] stack, int first) {
    double start = forNumber(stack[first], "initial value");
    stack[first + 1] = forNumber(stack[first + 1], "limit");
    double step = forNumber(stack[first + 2], "step");
    stack[first + 2] = step;
    stack[first] = start - step;
  }

  private double forNumber(@Nullable Object value, String role) {
    Double number = LuaValues.toNumber(value, meter);
    if (number == null) {
      throw LuaError.ofOperation("'for' " + role + " must be a number");
    }
    return number;
  }

  private static boolean countOn(@Nullable Object[] stack, int first) {
    double step = number(stack[first + 2]);
    double next = number(stack[first]) + step;
    double limit = number(stack[first + 1]);
    if (step > 0 ? next <= limit : next >= limit) {
      stack[first + 3] = stack[first] = next;
      return true;
    }
    return false;
  }

  private static double number(@Nullable Object value) {
    return (Double) requireNonNull(value);
  }

  private Closure instantiate(Closure outer, int child, @Nullable Object[] stack, int base) {
    Prototype prototype = outer.prototype.children[child];
    meter.charge(Closure.BYTES + 4L * prototype.captures.length);
    var closure = new Closure(prototype);
    for (int i = 0; i < prototype.captures.length; i++) {
      int from = prototype.captures[i];
      closure.upvalues[i] = from >= 0 ? cell(stack, base + from) : outer.upvalues[~from];
    }
    return closure;
  }

  private void copyVarargs(Coroutine thread, @Nullable Object[] varargs, int first, int wanted) {
    int count = wanted == ALL ? varargs.length : wanted;
    meter.work(count);
    thread.ensureSlots(first + count);
    for (int i = 0; i < count; i++) {
      thread.stack[first + i] = i < varargs.length ? varargs[i] : null;
    }
    thread.top = first + count;
  }

  private LuaTable varargTable(@Nullable Object[] varargs) {
    var table = new LuaTable(meter, varargs.length);
    table.setAll(1, varargs, 0, varargs.length);
    table.setField("n", (double) varargs.length);
    return table;
  }
}
