package dev.ebb.commands.zset;

import dev.ebb.store.type.SortedSetValue;

/** Members in a row, by the rank of the lowest and their number. */
record Ranks(long first, long count) {
  static final Ranks NONE = new Ranks(0, 0);

  /** From a rank to just before another. */
  static Ranks between(long first, long end) {
    return end > first ? new Ranks(first, end - first) : NONE;
  }

  static Ranks allOf(SortedSetValue set) {
    return new Ranks(0, set.size());
  }

  /** What is left after skipping some from an end, up to a limit unless that is negative. */
  Ranks limited(End from, long skipped, long limit) {
    if (skipped < 0 || skipped >= count) {
      return NONE;
    }
    long kept = limit < 0 ? count - skipped : Math.min(limit, count - skipped);
    return new Ranks(from == End.MIN ? first + skipped : first + count - skipped - kept, kept);
  }

  /** Moves to the member that is {@code nth} from an end. They must be visited in that order. */
  void visit(SortedSetValue set, End from, long nth) {
    if (nth == 0) {
      set.seek(from == End.MIN ? first : first + count - 1);
    } else if (from == End.MIN) {
      set.next();
    } else {
      set.previous();
    }
  }
}
