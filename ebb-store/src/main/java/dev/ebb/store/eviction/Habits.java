package dev.ebb.store.eviction;

import dev.ebb.store.keyspace.Usage;
import java.util.random.RandomGenerator;

/**
 * Sorts keys into sixteen habits by how they have been used.
 *
 * <pre>
 *  0      not used since it was written
 *  1, 2   used once, or more often, but only at once
 *  3..14  came back 1, 2, 3 or about 5 times and more; last after a short, middling or long gap
 *  15     last used under another policy
 * </pre>
 */
final class Habits {
  static final int COUNT = 1 << Usage.HABIT_BITS;
  static final int UNUSED = 0;
  static final int INHERITED = COUNT - 1;

  private static final int BURST = 2;
  private static final int FIRST_RETURNING = 3;
  private static final int GAPS = 3;
  private static final int MAX_RETURNS = 4;

  // Uses that are closer than a short gap belong to one occasion, and say little of the next.
  private static final int SHORT_GAP_TICKS = Learner.TICKS_PER_TURNOVER / 32;
  private static final int MIDDLING_GAP_TICKS = Learner.TICKS_PER_TURNOVER / 4;
  private static final int LONG_GAP_TICKS = Learner.TICKS_PER_TURNOVER * 2;

  private Habits() {}

  static int afterUse(int habit, int age, RandomGenerator random) {
    if (age < SHORT_GAP_TICKS && habit != INHERITED) {
      return habit < BURST ? habit + 1 : habit;
    }
    int returns = returns(habit);
    if (returns < MAX_RETURNS - 1 || (returns < MAX_RETURNS && random.nextBoolean())) {
      returns++;
    }
    int gap = age < MIDDLING_GAP_TICKS ? 0 : age < LONG_GAP_TICKS ? 1 : 2;
    return FIRST_RETURNING + (returns - 1) * GAPS + gap;
  }

  static boolean hasReturned(int habit) {
    return habit >= FIRST_RETURNING && habit != INHERITED;
  }

  /** How much use a habit has seen, where one return counts 1. */
  static double merit(int habit) {
    if (hasReturned(habit)) {
      return returns(habit);
    }
    return Math.min(habit, BURST) / (BURST + 1.0);
  }

  private static int returns(int habit) {
    return hasReturned(habit) ? 1 + (habit - FIRST_RETURNING) / GAPS : 0;
  }
}
