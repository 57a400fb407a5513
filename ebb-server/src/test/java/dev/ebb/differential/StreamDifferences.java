package dev.ebb.differential;

import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;

/** The part of {@link AllowedDifferences} that is about streams. */
final class StreamDifferences {
  private static final long CLOCK_DRIFT_MILLIS = Dice.TIME_STEP_SECONDS * 1000 / 3;

  /** Ebb has no radix tree, and its clock is another. */
  private static final Set<Object> LAYOUT = Set.of("radix-tree-keys", "radix-tree-nodes");

  private static final Set<Object> TIMES = Set.of("seen-time", "active-time", "idle", "inactive");

  private StreamDifferences() {}

  /** Unless the stream's last ID lies in the future, the servers give these different IDs. */
  static boolean readsTheClock(List<String> request) {
    return AllowedDifferences.name(request).equals("XADD") && request.contains("*");
  }

  static boolean excuses(List<String> request, Object redis, Object ebb) {
    return request.get(1).equalsIgnoreCase("HELP") || sameButForTimes(redis, ebb);
  }

  private static boolean sameButForTimes(Object redis, Object ebb) {
    if (!isAggregate(redis) || ebb == null || redis.getClass() != ebb.getClass()) {
      return Objects.equals(redis, ebb);
    }
    List<Object> ofRedis = Replies.list(redis);
    List<Object> ofEbb = Replies.list(ebb);
    return ofRedis.size() == ofEbb.size()
        && IntStream.range(0, ofRedis.size())
            .allMatch(
                i ->
                    sameButForTimes(ofRedis.get(i), ofEbb.get(i))
                        || LAYOUT.contains(nameOf(ofRedis, i))
                        || (isTime(ofRedis, i) && withinDrift(ofRedis.get(i), ofEbb.get(i))));
  }

  /** A field that is named so, or the last but one in a row that starts with a pending ID. */
  private static boolean isTime(List<Object> items, int index) {
    boolean isRow = items.size() <= 4 && String.valueOf(items.get(0)).matches("\\d+-\\d+");
    return isRow ? index == items.size() - 2 : TIMES.contains(nameOf(items, index));
  }

  private static String nameOf(List<Object> fields, int index) {
    return index == 0 ? "" : String.valueOf(fields.get(index - 1));
  }

  private static boolean withinDrift(Object redis, Object ebb) {
    return redis instanceof Long first
        && ebb instanceof Long second
        && Math.min(first, second) >= 0
        && Math.abs(first - second) <= CLOCK_DRIFT_MILLIS;
  }

  private static boolean isAggregate(Object reply) {
    return reply instanceof List || reply instanceof Resp.Aggregate;
  }
}
