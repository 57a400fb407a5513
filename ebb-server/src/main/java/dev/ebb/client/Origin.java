package dev.ebb.client;

/** Where a client's commands come from. */
public enum Origin {
  /** An application. */
  USER,
  /** The append-only file, while it is loaded. */
  FILE,
  /** The primary that this server follows. */
  PRIMARY
}
