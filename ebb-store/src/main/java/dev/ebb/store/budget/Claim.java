package dev.ebb.store.budget;

/** What holds pages beside the data. Each counts against the ceiling, and not against the limit. */
public enum Claim {
  /** Requests, replies and the working sets of commands. */
  CLIENTS("clients' buffers"),
  /** The stream that replicas have yet to read, or that a replica has yet to run. */
  REPLICATION("the replication stream"),
  /** Keys and chunks that a snapshot has yet to write, those of flushed databases among them. */
  SNAPSHOT("a snapshot"),
  /** Writes that have yet to reach the append-only file. */
  AOF("the append-only file's buffer");

  final String description;

  Claim(String description) {
    this.description = description;
  }
}
