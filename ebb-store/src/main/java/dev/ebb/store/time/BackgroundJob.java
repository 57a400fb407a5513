package dev.ebb.store.time;

/** Work that the data thread does between commands. */
public interface BackgroundJob {
  /** Works for about this long. Returns whether work may be left. */
  default boolean runSlice(long budgetNanos) {
    return false;
  }

  /** Runs {@code hz} times a second, as Redis's {@code serverCron} does. */
  default void keepHouse(long periodNanos) {}
}
