package dev.ebb.store.budget;

/** The answer to a request for memory. */
public enum Verdict {
  GRANTED,
  REFUSED,
  /** Making room takes more than a slice. Serve others, and ask again. */
  NOT_YET,
  /** The disk or a client is about to free the room. Ask again in a while. */
  WAIT
}
