package dev.ebb.lua.library.pattern;

import dev.ebb.lua.value.Census;
import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaObject;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.Meter;
import java.util.Arrays;

/**
 * Matches a pattern against one subject. A pattern has no alternatives and repeats only single
 * bytes, so the whole state of a search is where each step began: to backtrack is to find the last
 * step that can end somewhere else.
 */
final class Match extends LuaObject {
  static final int NONE = -1;

  private final CompiledPattern pattern;
  private final LuaString subject;
  private final Meter meter;

  /** Where each step began, and after them where the match ends. */
  private final int[] starts;

  /** The start and the end of each capture. */
  private final int[] captured;

  Match(CompiledPattern pattern, LuaString subject, Meter meter) {
    this.pattern = pattern;
    this.subject = subject;
    this.meter = meter;
    starts = new int[pattern.steps.length + 1];
    captured = new int[2 * pattern.captures];
  }

  int start() {
    return starts[0];
  }

  int end() {
    return starts[pattern.steps.length];
  }

  boolean isAnchored() {
    return pattern.anchored;
  }

  /** Finds the first match that starts here or, unless the pattern is anchored, later. */
  boolean find(int from) {
    int last = pattern.anchored ? Math.min(from, subject.length()) : subject.length();
    for (int start = from; start <= last; start++) {
      if (matchesAt(start)) {
        return true;
      }
    }
    return false;
  }

  private boolean matchesAt(int start) {
    Step[] steps = pattern.steps;
    starts[0] = start;
    for (int index = 0; index < steps.length; index++) {
      meter.work(2);
      int end = firstEnd(steps[index], starts[index]);
      while (end == NONE) {
        if (--index < 0) {
          return false;
        }
        end = nextEnd(steps[index], starts[index], starts[index + 1]);
      }
      starts[index + 1] = end;
    }
    return true;
  }

  private int capture(int edge, int at) {
    captured[edge] = at;
    return at;
  }

  private int firstEnd(Step step, int at) {
    return switch (step.kind()) {
      case ONE -> takes(step, at) ? at + 1 : NONE;
      case OPTIONAL -> takes(step, at) ? at + 1 : at;
      case GREEDY -> endOfRun(step, at);
      case LAZY -> at;
      case OPEN, POSITION -> capture(2 * step.first(), at);
      case CLOSE -> capture(2 * step.first() + 1, at);
      case BACK_REFERENCE -> endOfRepetition(step.first(), at);
      case BALANCE -> endOfBalance(step, at);
      case FRONTIER ->
          !step.set().get(byteOrZero(at - 1)) && step.set().get(byteOrZero(at)) ? at : NONE;
      case END -> at == subject.length() ? at : NONE;
      case FAULT -> throw LuaError.of(pattern.fault);
    };
  }

  private int nextEnd(Step step, int start, int end) {
    return switch (step.kind()) {
      case OPTIONAL, GREEDY -> end > start ? end - 1 : NONE;
      case LAZY -> takes(step, end) ? end + 1 : NONE;
      default -> NONE;
    };
  }

  private boolean takes(Step step, int at) {
    return at < subject.length() && step.set().get(subject.at(at));
  }

  private int byteOrZero(int at) {
    return at < 0 || at >= subject.length() ? 0 : subject.at(at);
  }

  private int endOfRun(Step step, int start) {
    int end = start;
    while (takes(step, end)) {
      end++;
    }
    meter.work(end - start);
    return end;
  }

  private int endOfRepetition(int capture, int at) {
    int from = captured[2 * capture];
    int to = captured[2 * capture + 1];
    int end = at + to - from;
    if (has(pattern.positions, capture) || end > subject.length()) {
      return NONE;
    }
    meter.scanned(to - from);
    return Arrays.equals(subject.bytes(), from, to, subject.bytes(), at, end) ? end : NONE;
  }

  private int endOfBalance(Step step, int start) {
    if (byteOrZero(start) != step.first()) {
      return NONE;
    }
    int open = 1;
    for (int at = start + 1; at < subject.length(); at++) {
      meter.work(1);
      if (subject.at(at) != step.second()) {
        open += subject.at(at) == step.first() ? 1 : 0;
      } else if (--open == 0) {
        return at + 1;
      }
    }
    return NONE;
  }

  int captureCount() {
    return pattern.captures;
  }

  LuaString whole() {
    return subject.substring(start(), end(), meter);
  }

  /** A capture, from 0. The whole match stands in for the first if the pattern has none. */
  Object capture(int index) {
    if (index >= Math.max(1, pattern.captures)) {
      throw LuaError.of("invalid capture index");
    }
    if (pattern.captures == 0) {
      return whole();
    }
    if (has(pattern.unclosed, index)) {
      throw LuaError.of("unfinished capture");
    }
    return has(pattern.positions, index)
        ? Double.valueOf(captured[2 * index] + 1)
        : subject.substring(captured[2 * index], captured[2 * index + 1], meter);
  }

  /** All captures, or the whole match if the pattern has none. */
  Object[] captures() {
    var values = new Object[Math.max(1, pattern.captures)];
    long bytes = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = capture(i);
      // No census sees them yet, and each can be as long as the subject.
      bytes += values[i] instanceof LuaString text ? text.length() : 0;
      meter.checkFits(bytes);
    }
    return values;
  }

  private static boolean has(int mask, int capture) {
    return (mask & (1 << capture)) != 0;
  }

  @Override
  protected long measure(Census census) {
    census.visit(subject);
    return (long) CompiledPattern.BYTES_PER_CHARACTER * starts.length;
  }
}
