package dev.ebb.persistence;

import dev.ebb.client.ReplyGate;

/** Opens the {@link ReplyGate} for the writes that are as safe as {@code appendfsync} asks. */
final class Acknowledgements {
  private static final long NO_BATCH = 0;

  private final ReplyGate gate;
  private final Journal journal;
  private long batch = NO_BATCH;
  private long batchEnd;

  Acknowledgements(ReplyGate gate, Journal journal) {
    this.gate = gate;
    this.journal = journal;
  }

  /**
   * Runs between two commands, when the journal has all effects so far.
   *
   * @param safeBytes the place in the journal up to which writes may be told of
   */
  void advanceTo(long safeBytes) {
    releaseIfSafe(safeBytes);
    if (batch == NO_BATCH && gate.isAwaited()) {
      batch = gate.seal();
      batchEnd = journal.acceptedBytes();
      releaseIfSafe(safeBytes);
    }
  }

  private void releaseIfSafe(long safeBytes) {
    if (batch != NO_BATCH && safeBytes >= batchEnd) {
      gate.release(batch);
      batch = NO_BATCH;
    }
  }
}
