package dev.ebb.lua.compiler;

import dev.ebb.lua.code.Instructions;
import dev.ebb.lua.code.Origin;
import dev.ebb.lua.code.Prototype;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects one function's instructions and constants, and hands out registers as a stack. */
final class Assembler {
  private static final int MAX_REGISTERS = 255;

  final LuaString source;

  /** The first register that is not in use. */
  int free;

  /** The registers below this one belong to variables. */
  int firstTemporary;

  /** The line that new instructions are given. */
  int line = 1;

  private final Map<@Nullable Object, Integer> constants = new LinkedHashMap<>();
  private final List<Prototype> children = new ArrayList<>();
  private final List<Origin> origins = new ArrayList<>();
  private long[] code = new long[16];
  private int[] lines = new int[16];
  private int size;
  private int registers;

  Assembler(LuaString source) {
    this.source = source;
  }

  int position() {
    return size;
  }

  void emit(int op, int a, int b, int c) {
    checkOperand(size, "function has too many instructions");
    if (size == code.length) {
      code = Arrays.copyOf(code, 2 * size);
      lines = Arrays.copyOf(lines, 2 * size);
    }
    lines[size] = line;
    code[size++] = Instructions.encode(op, a, b, c);
  }

  /** Emits a jump forwards, and notes it in a list that is to {@link #land} later. */
  void jump(List<Integer> pending, int op, int b, int c) {
    pending.add(size);
    emit(op, 0, b, c);
  }

  void jumpBack(int target, int op, int b) {
    emit(op, target - size - 1, b, 0);
  }

  /** Aims the jumps at the next instruction. */
  void land(List<Integer> pending) {
    for (int at : pending) {
      long jump = code[at];
      code[at] =
          Instructions.encode(
              Instructions.op(jump), size - at - 1, Instructions.b(jump), Instructions.c(jump));
    }
  }

  /** Notes what to call an operand of the last instruction, should it be of the wrong type. */
  void name(int operand, String kind, LuaString name) {
    origins.add(new Origin(size - 1, operand, kind, name));
  }

  /** The operand that stands for a constant. */
  int constant(@Nullable Object value) {
    checkOperand(constants.size(), "constant table overflow");
    return ~constants.computeIfAbsent(value, absent -> constants.size());
  }

  int child(Prototype child) {
    children.add(child);
    return children.size() - 1;
  }

  /** Takes registers, and returns the first. */
  int reserve(int count) {
    free += count;
    if (free > MAX_REGISTERS) {
      throw tooComplex();
    }
    registers = Math.max(registers, free);
    return free - count;
  }

  LuaError tooComplex() {
    return Compiler.error(source, line, "function or expression too complex");
  }

  private void checkOperand(int value, String complaint) {
    if (value >= Instructions.MAX_OPERAND) {
      throw Compiler.error(source, line, complaint);
    }
  }

  Prototype finish(Expr.Function function) {
    int[] captures =
        function.captures().stream()
            .mapToInt(
                outside ->
                    outside instanceof Expr.Local local
                        ? local.variable().register
                        : ~((Expr.Upvalue) outside).index())
            .toArray();
    return new Prototype(
        source,
        new Prototype.Shape(function.parameters().size(), function.hasVarargs(), registers),
        Arrays.copyOf(code, size),
        Arrays.copyOf(lines, size),
        List.copyOf(origins),
        constants.keySet().toArray(),
        children.toArray(Prototype[]::new),
        captures);
  }
}
