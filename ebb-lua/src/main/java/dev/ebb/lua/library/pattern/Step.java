package dev.ebb.lua.library.pattern;

import java.util.BitSet;

/**
 * One step of a pattern.
 *
 * @param set the bytes that it takes, or that a frontier leads into
 * @param first a capture's number, or a balance's opening byte
 * @param second a balance's closing byte
 */
record Step(Kind kind, BitSet set, int first, int second) {
  enum Kind {
    ONE,
    OPTIONAL,
    /** As many as there are, and then fewer. */
    GREEDY,
    /** None, and then more. */
    LAZY,
    OPEN,
    CLOSE,
    POSITION,
    BACK_REFERENCE,
    BALANCE,
    FRONTIER,
    END,
    /** Where the pattern stops making sense. Lua complains only if a match gets this far. */
    FAULT
  }
}
