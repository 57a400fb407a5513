package dev.ebb.commands.zset;

import dev.ebb.commands.zset.Bounds.Axis;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.store.type.SortedSetValue;
import org.jspecify.annotations.Nullable;

/** The arguments of ZRANGE and its kin after the key: two bounds, and options. */
record RangeQuery(Bounds bounds, End from, long skipped, long limit, boolean withScores) {
  private static final long NO_LIMIT = -1;

  /**
   * Reads from the first bound to the last argument.
   *
   * @param fixedAxis the axis of a command whose name tells it, which also fixes the direction;
   *     null if options may choose both
   */
  static RangeQuery parse(
      Call call, int index, @Nullable Axis fixedAxis, End defaultEnd, boolean stores) {
    Axis axis = fixedAxis;
    End from = defaultEnd;
    long skipped = 0;
    long limit = NO_LIMIT;
    boolean withScores = false;
    for (int i = index + 2; i < call.count(); i++) {
      if (!stores && call.is(i, "WITHSCORES")) {
        withScores = true;
      } else if (call.is(i, "LIMIT") && i + 2 < call.count()) {
        skipped = call.longAt(i + 1);
        limit = call.longAt(i + 2);
        i += 2;
      } else if (fixedAxis == null && from == End.MIN && call.is(i, "REV")) {
        from = End.MAX;
      } else if (axis == null && call.is(i, "BYSCORE")) {
        axis = Axis.SCORE;
      } else if (axis == null && call.is(i, "BYLEX")) {
        axis = Axis.LEX;
      } else {
        throw Errors.syntax();
      }
    }
    if (axis == null || axis == Axis.RANK) {
      if (limit != NO_LIMIT) {
        throw Errors.of(
            "syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
      }
      return new RangeQuery(Axis.RANK.parse(call, index, index + 1), from, 0, NO_LIMIT, withScores);
    }
    if (withScores && axis == Axis.LEX) {
      throw Errors.of("syntax error, WITHSCORES not supported in combination with BYLEX");
    }
    Bounds bounds =
        from == End.MIN ? axis.parse(call, index, index + 1) : axis.parse(call, index + 1, index);
    return new RangeQuery(bounds, from, skipped, limit, withScores);
  }

  Ranks in(SortedSetValue set) {
    return bounds.in(set, from).limited(from, skipped, limit);
  }
}
