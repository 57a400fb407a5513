package dev.ebb.commands.key;

import dev.ebb.dispatch.Call;
import dev.ebb.store.keyspace.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** When EXPIRE, HEXPIRE and their kin replace a deadline. Each is named as its option. */
public enum DeadlineCondition {
  NX,
  XX,
  GT,
  LT;

  private static final List<DeadlineCondition> ALL = List.of(values());

  /** The condition that an argument names, if any. */
  public static @Nullable DeadlineCondition namedAt(Call call, int index) {
    return call.optionOrNullAt(index, ALL);
  }

  /** No deadline counts as the latest of all. */
  public boolean holds(long current, long wanted) {
    boolean timed = current != Entry.NO_DEADLINE;
    return switch (this) {
      case NX -> !timed;
      case XX -> timed;
      case GT -> timed && wanted > current;
      case LT -> !timed || wanted < current;
    };
  }
}
