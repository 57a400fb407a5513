package dev.ebb.client;

import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Spool;

/** The replies that a client's connection has no room for yet. They wait off the heap. */
public final class Outbox {
  private static final long NO_BATCH = 0;

  private final Connection connection;
  private final Spool spool;
  private boolean unflushed;
  private long totalBytes;
  private long handedOverBytes;
  private long owedBytes;

  // A hold keeps what starts at a position back, for a batch of the ReplyGate.
  // There are at most two: a later batch extends the second.
  private long firstHoldBatch = NO_BATCH;
  private long firstHoldPosition;
  private long secondHoldBatch = NO_BATCH;
  private long secondHoldPosition;

  Outbox(Connection connection, Chunks buffers) {
    this.connection = connection;
    this.spool = new Spool(buffers);
  }

  /** Passes bytes straight to the connection if nothing is waiting and it has room. */
  void send(Slice bytes) {
    int count =
        spool.isEmpty() && firstHoldBatch == NO_BATCH
            ? Math.min(bytes.length(), connection.room())
            : 0;
    if (count > 0) {
      handOver(bytes.array(), bytes.offset(), count);
    }
    if (count < bytes.length()) {
      spool.append(bytes.range(count, bytes.length() - count));
    }
    totalBytes += bytes.length();
  }

  /** Keeps bytes until the next flush, so that many small messages leave in one write. */
  void enqueue(Slice bytes) {
    spool.append(bytes);
    totalBytes += bytes.length();
  }

  /** Sends as much as the connection takes. */
  void flush(byte[] scratch) {
    while (sendableBytes() > 0 && connection.room() > 0) {
      int count = (int) Math.min(Math.min(scratch.length, connection.room()), sendableBytes());
      spool.peek(0, scratch, 0, count);
      spool.skip(count);
      handOver(scratch, 0, count);
    }
    if (unflushed) {
      unflushed = false;
      connection.flush();
    }
  }

  private long sendableBytes() {
    return firstHoldBatch == NO_BATCH
        ? spool.size()
        : Math.min(spool.size(), firstHoldPosition - handedOverBytes);
  }

  /** Whether the next reply waits for the append-only file, and not for the client to read. */
  public boolean awaitsDisk() {
    return !spool.isEmpty() && sendableBytes() == 0;
  }

  /** Keeps back all that is written from here on, until this batch is released. */
  void holdFor(long batch) {
    if (firstHoldBatch == NO_BATCH) {
      firstHoldBatch = batch;
      firstHoldPosition = totalBytes;
    } else if (batch > Math.max(firstHoldBatch, secondHoldBatch)) {
      secondHoldPosition = secondHoldBatch == NO_BATCH ? totalBytes : secondHoldPosition;
      secondHoldBatch = batch;
    }
  }

  /**
   * Releases the output that waits for this batch or an earlier one. Returns whether any is still
   * held.
   */
  boolean release(long batch) {
    while (firstHoldBatch != NO_BATCH && firstHoldBatch <= batch) {
      firstHoldBatch = secondHoldBatch;
      firstHoldPosition = secondHoldPosition;
      secondHoldBatch = NO_BATCH;
    }
    return firstHoldBatch != NO_BATCH;
  }

  private void handOver(byte[] array, int offset, int count) {
    connection.write(array, offset, count);
    handedOverBytes += count;
    unflushed = true;
  }

  /** The bytes that wait here, behind those that the connection holds. */
  public long queuedBytes() {
    return spool.size();
  }

  /** What is queued here, and for a replica what it has yet to be sent of the backlog. */
  public long waitingBytes() {
    return spool.size() + owedBytes;
  }

  void owe(long bytes) {
    owedBytes = bytes;
  }

  /** All that has not left the process, which {@code client-output-buffer-limit} bounds. */
  public long heldBytes() {
    return waitingBytes() + connection.unsentBytes();
  }

  /** All that was ever written for the client. */
  public long totalBytes() {
    return totalBytes;
  }

  /** All that the connection has ever taken. It grows for as long as the client reads. */
  public long handedOverBytes() {
    return handedOverBytes;
  }

  void clear() {
    owedBytes = 0;
    spool.clear();
  }
}
