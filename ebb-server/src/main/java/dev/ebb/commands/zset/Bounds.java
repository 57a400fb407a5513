package dev.ebb.commands.zset;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.SortedSetValue;
import dev.ebb.text.Doubles;

/** The two ends of a range, as a request gives them. */
sealed interface Bounds {
  /** The members within the bounds. Only bounds by rank depend on the end that is counted from. */
  Ranks in(SortedSetValue set, End from);

  /** What bounds are given in. */
  enum Axis {
    RANK,
    SCORE,
    LEX;

    Bounds parse(Call call, int lowIndex, int highIndex) {
      return switch (this) {
        case RANK -> new ByRank(call.longAt(lowIndex), call.longAt(highIndex));
        case SCORE -> ByScore.of(call.argument(lowIndex), call.argument(highIndex));
        case LEX ->
            new ByName(
                ByName.checked(call.argument(lowIndex)), ByName.checked(call.argument(highIndex)));
      };
    }
  }

  private static boolean isOpen(Bytes bound) {
    return bound.length() > 0 && bound.byteAt(0) == '(';
  }

  /** Both are included, and negative ones count from the other end. */
  record ByRank(long start, long stop) implements Bounds {
    @Override
    public Ranks in(SortedSetValue set, End from) {
      long size = set.size();
      long first = start < 0 ? Math.max(0, size + start) : start;
      long end = (stop < 0 ? size + stop : Math.min(stop, size - 1)) + 1;
      return end > first ? Ranks.allOf(set).limited(from, first, end - first) : Ranks.NONE;
    }
  }

  /** An open bound is itself left out. */
  record ByScore(double min, boolean minIsOpen, double max, boolean maxIsOpen) implements Bounds {
    static ByScore of(Bytes min, Bytes max) {
      return new ByScore(scoreOf(min), isOpen(min), scoreOf(max), isOpen(max));
    }

    private static double scoreOf(Bytes bound) {
      double score = Doubles.parseLeniently(bound, isOpen(bound) ? 1 : 0);
      if (Double.isNaN(score)) {
        throw Errors.of("min or max is not a float");
      }
      return score;
    }

    @Override
    public Ranks in(SortedSetValue set, End from) {
      return Ranks.between(set.countBelow(min, minIsOpen), set.countBelow(max, !maxIsOpen));
    }
  }

  /** Each is {@code -}, {@code +}, or a name after {@code [} or {@code (}. */
  record ByName(Bytes min, Bytes max) implements Bounds {
    static Bytes checked(Bytes bound) {
      int mark = bound.length() == 0 ? 0 : bound.byteAt(0);
      // Redis reads these two as C strings.
      boolean infinite =
          (mark == '-' || mark == '+') && (bound.length() == 1 || bound.byteAt(1) == 0);
      if (!infinite && mark != '[' && mark != '(') {
        throw Errors.of("min or max not valid string range item");
      }
      return bound;
    }

    @Override
    public Ranks in(SortedSetValue set, End from) {
      return Ranks.between(countBelow(set, min, isOpen(min)), countBelow(set, max, !isOpen(max)));
    }

    private static long countBelow(SortedSetValue set, Bytes bound, boolean orEqual) {
      return switch (bound.byteAt(0)) {
        case '-' -> 0;
        case '+' -> set.size();
        default -> set.countBelow(bound.range(1, bound.length() - 1), orEqual);
      };
    }
  }
}
