package dev.ebb.lua.library.pattern;

import dev.ebb.lua.value.LuaError;
import dev.ebb.lua.value.LuaString;
import dev.ebb.lua.value.NumberParser;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;

/** A pattern as a list of steps. As in Lua 5.1, it ends at a zero byte. */
final class CompiledPattern {
  static final int BYTES_PER_CHARACTER = 128;
  private static final int MAX_CAPTURES = 32;

  final LuaString text;
  final boolean mayAnchor;
  final boolean anchored;
  final Step[] steps;
  int captures;

  /** Bit masks over the captures: those that are never closed, and those that are positions. */
  int unclosed;

  int positions;

  /** The message of the {@link Step.Kind#FAULT} step. */
  String fault = "";

  private final int length;
  private int at;

  /** A caret at the start is an ordinary character to {@code gmatch}, which may not anchor. */
  CompiledPattern(LuaString text, boolean mayAnchor) {
    this.text = text;
    this.mayAnchor = mayAnchor;
    length = text.lengthToZero();
    anchored = mayAnchor && peek() == '^';
    at = anchored ? 1 : 0;
    List<Step> list = new ArrayList<>();
    try {
      while (at < length) {
        readStep(list);
      }
    } catch (LuaError malformed) {
      fault = malformed.getMessage();
      list.add(marker(Step.Kind.FAULT, 0));
    }
    steps = list.toArray(Step[]::new);
  }

  private void readStep(List<Step> list) {
    int next = text.at(at++);
    if (next == '(') {
      list.add(open());
    } else if (next == ')') {
      list.add(close());
    } else if (next == '$' && at == length) {
      list.add(marker(Step.Kind.END, 0));
    } else if (next == '%' && (peek() == 'b' || peek() == 'f' || isIn('d', peek()))) {
      list.add(special(text.at(at++)));
    } else {
      BitSet set = readSet(next);
      if (accept('+')) {
        list.add(new Step(Step.Kind.ONE, set, 0, 0));
        list.add(new Step(Step.Kind.GREEDY, set, 0, 0));
      } else {
        list.add(new Step(readQuantifier(), set, 0, 0));
      }
    }
  }

  private Step.Kind readQuantifier() {
    if (accept('*')) {
      return Step.Kind.GREEDY;
    }
    if (accept('-')) {
      return Step.Kind.LAZY;
    }
    return accept('?') ? Step.Kind.OPTIONAL : Step.Kind.ONE;
  }

  private Step open() {
    if (captures == MAX_CAPTURES) {
      throw LuaError.of("too many captures");
    }
    if (accept(')')) {
      positions |= 1 << captures;
      return marker(Step.Kind.POSITION, captures++);
    }
    unclosed |= 1 << captures;
    return marker(Step.Kind.OPEN, captures++);
  }

  private Step close() {
    if (unclosed == 0) {
      throw LuaError.of("invalid pattern capture");
    }
    int innermost = Integer.highestOneBit(unclosed);
    unclosed ^= innermost;
    return marker(Step.Kind.CLOSE, Integer.numberOfTrailingZeros(innermost));
  }

  private Step special(int letter) {
    if (letter == 'b') {
      if (at + 2 > length) {
        throw LuaError.of("unbalanced pattern");
      }
      at += 2;
      return new Step(Step.Kind.BALANCE, new BitSet(0), text.at(at - 2), text.at(at - 1));
    }
    if (letter == 'f') {
      if (!accept('[')) {
        throw LuaError.of("missing '[' after '%f' in pattern");
      }
      return new Step(Step.Kind.FRONTIER, readSet('['), 0, 0);
    }
    int capture = letter - '1';
    if (capture < 0 || capture >= captures || (unclosed & (1 << capture)) != 0) {
      throw LuaError.of("invalid capture index");
    }
    return marker(Step.Kind.BACK_REFERENCE, capture);
  }

  private static Step marker(Step.Kind kind, int capture) {
    return new Step(kind, new BitSet(0), capture, 0);
  }

  private BitSet readSet(int first) {
    var set = new BitSet(256);
    switch (first) {
      case '.' -> set.set(0, 256);
      case '[' -> readBracketed(set);
      case '%' -> {
        if (at == length) {
          throw LuaError.of("malformed pattern (ends with '%')");
        }
        addClass(set, text.at(at++));
      }
      default -> set.set(first);
    }
    return set;
  }

  private void readBracketed(BitSet set) {
    boolean negated = accept('^');
    int end = at;
    do {
      end += end < length && text.at(end) == '%' ? 2 : 1;
      if (end >= length) {
        throw LuaError.of("malformed pattern (missing ']')");
      }
    } while (text.at(end) != ']');
    while (at < end) {
      int member = text.at(at++);
      if (member == '%') {
        addClass(set, text.at(at++));
      } else if (at + 1 < end && accept('-')) {
        set.set(member, Math.max(member, text.at(at++) + 1));
      } else {
        set.set(member);
      }
    }
    at = end + 1;
    if (negated) {
      set.flip(0, 256);
    }
  }

  private static void addClass(BitSet set, int letter) {
    if (!isIn('a', letter) || "acdlpsuwxz".indexOf(letter | 0x20) < 0) {
      set.set(letter);
      return;
    }
    for (int code = 0; code < 256; code++) {
      if (isIn(letter | 0x20, code) == isIn('l', letter)) {
        set.set(code);
      }
    }
  }

  private static boolean isIn(int className, int code) {
    return switch (className) {
      case 'a' -> isIn('l', code) || isIn('u', code);
      case 'c' -> code < ' ' || code == 127;
      case 'd' -> code >= '0' && code <= '9';
      case 'l' -> code >= 'a' && code <= 'z';
      case 'p' -> code > ' ' && code < 127 && !isIn('w', code);
      case 's' -> NumberParser.isSpace(code);
      case 'u' -> code >= 'A' && code <= 'Z';
      case 'w' -> isIn('a', code) || isIn('d', code);
      case 'x' -> HexFormat.isHexDigit(code);
      default -> code == 0;
    };
  }

  private boolean accept(char wanted) {
    boolean found = peek() == wanted;
    at += found ? 1 : 0;
    return found;
  }

  private int peek() {
    return at < length ? text.at(at) : 0;
  }
}
