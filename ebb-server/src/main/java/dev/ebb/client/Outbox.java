package dev.ebb.client;

import dev.ebb.store.bytes.Slice;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Spool;

/** The replies that a client's connection has no room for yet. They wait off the heap. */
public final class Outbox {
  private final Connection connection;
  private final Spool spool;
  private boolean unflushed;
  private long totalBytes;
  private long handedOverBytes;

  Outbox(Connection connection, Chunks buffers) {
    this.connection = connection;
    this.spool = new Spool(buffers);
  }

  /** Passes bytes straight to the connection if nothing is waiting and it has room. */
  void send(Slice bytes) {
    if (spool.isEmpty() && connection.isWritable()) {
      totalBytes += bytes.length();
      handOver(bytes);
    } else {
      enqueue(bytes);
    }
  }

  /** Keeps bytes until the next flush, so that many small messages leave in one write. */
  void enqueue(Slice bytes) {
    spool.append(bytes);
    totalBytes += bytes.length();
  }

  /** Sends as much as the connection takes. */
  void flush(Slice view, byte[] scratch) {
    while (!spool.isEmpty() && connection.isWritable()) {
      int count = (int) Math.min(scratch.length, spool.size());
      spool.peek(0, scratch, 0, count);
      spool.skip(count);
      handOver(view.wrap(scratch, 0, count));
    }
    if (unflushed) {
      unflushed = false;
      connection.flush();
    }
  }

  private void handOver(Slice bytes) {
    connection.write(bytes);
    handedOverBytes += bytes.length();
    unflushed = true;
  }

  /** The bytes that wait here, behind those that the connection holds. */
  public long queuedBytes() {
    return spool.size();
  }

  /** All that has not left the process, which {@code client-output-buffer-limit} bounds. */
  public long heldBytes() {
    return spool.size() + connection.unsentBytes();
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
    spool.clear();
  }
}
