package dev.ebb.store.budget;

/** The clients and replicas, as the budget sees them: memory that closing one would free. */
@FunctionalInterface
public interface ClosableClients {
  ClosableClients NONE = whom -> Outcome.NOBODY;

  /** Who may be closed. */
  enum Whom {
    /** One that has had time to read what is held for it, or to send the rest. */
    SLOW,
    /** One that has not read it, however briefly. */
    BEHIND,
    /** Any but the one that asks. */
    ANYBODY
  }

  /** What came of it. */
  enum Outcome {
    CLOSED,
    /** Some are behind, and none is slow yet. */
    TOO_EARLY,
    NOBODY
  }

  /** Closes the one that holds most, and frees its memory at once. */
  Outcome closeLargest(Whom whom);
}
