package dev.ebb.acl;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The latest refusals, for ACL LOG. */
public final class DenialLog {
  /** A refusal joins an equal one among this many, if that was within a minute. */
  private static final int JOINABLE_ENTRIES = 10;

  private static final long JOINABLE_MILLIS = 60_000;

  /** What makes two refusals the same. */
  public record Event(String reason, String context, String object, String username) {}

  /** An event that has happened {@code count} times, the last time to {@code client}. */
  public record Entry(
      long id, Event event, long count, String client, long createdMillis, long updatedMillis) {}

  private final Deque<Entry> newestFirst = new ArrayDeque<>();
  private long nextId;

  public void add(Event event, String client, long nowMillis, long maxEntries) {
    Entry earlier =
        newestFirst.stream()
            .limit(JOINABLE_ENTRIES)
            .filter(entry -> entry.event().equals(event))
            .filter(entry -> Math.abs(nowMillis - entry.updatedMillis()) <= JOINABLE_MILLIS)
            .findFirst()
            .orElse(null);
    if (earlier == null) {
      newestFirst.addFirst(new Entry(nextId++, event, 1, client, nowMillis, nowMillis));
    } else {
      newestFirst.remove(earlier);
      newestFirst.addFirst(
          new Entry(
              earlier.id(),
              event,
              earlier.count() + 1,
              client,
              earlier.createdMillis(),
              nowMillis));
    }
    while (newestFirst.size() > maxEntries) {
      newestFirst.removeLast();
    }
  }

  public List<Entry> newest(long count) {
    return newestFirst.stream().limit(Math.max(0, count)).toList();
  }

  public void clear() {
    newestFirst.clear();
  }
}
