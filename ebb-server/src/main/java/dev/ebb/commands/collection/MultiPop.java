package dev.ebb.commands.collection;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;

/**
 * The arguments that LMPOP and ZMPOP share: {@code numkeys key [key ...] WHERE [COUNT count]}.
 *
 * @param firstKey the index of the first key among the arguments
 * @param where the end to pop from
 */
public record MultiPop<E extends Enum<E>>(int firstKey, int keyCount, E where, long count) {
  /** Reads from the index of {@code numkeys} to the last argument. */
  public static <E extends Enum<E>> MultiPop<E> parse(Call call, int index, E[] ends) {
    long keyCount = Counts.atLeast(call, index, 1, "numkeys should be greater than 0");
    int firstKey = index + 1;
    if (keyCount >= call.count() - firstKey) {
      throw Errors.syntax();
    }
    int next = firstKey + (int) keyCount;
    E where = call.optionAt(next++, ends);
    long count = 1;
    if (next + 1 < call.count() && call.is(next, "COUNT")) {
      count = Counts.atLeast(call, next + 1, 1, "count should be greater than 0");
      next += 2;
    }
    if (next < call.count()) {
      throw Errors.syntax();
    }
    return new MultiPop<>(firstKey, (int) keyCount, where, count);
  }
}
