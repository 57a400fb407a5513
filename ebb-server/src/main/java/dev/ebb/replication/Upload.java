package dev.ebb.replication;

import dev.ebb.client.Client;
import dev.ebb.client.Output;
import dev.ebb.disk.FileErrors;
import dev.ebb.disk.IoQueue;
import dev.ebb.store.bytes.Slice;
import java.nio.ByteBuffer;

/** Sends one replica the file of a {@link FullSync}, as fast as it reads. */
final class Upload {
  private static final int PIECE_BYTES = 256 << 10;

  private final FullSync source;
  private final long size;
  private final IoQueue ioQueue;
  private final ByteBuffer piece;
  private long sentBytes;
  private boolean reading;

  Upload(FullSync source, long size, IoQueue ioQueue) {
    this.source = source;
    this.size = size;
    this.ioQueue = ioQueue;
    this.piece = ByteBuffer.allocate((int) Math.min(PIECE_BYTES, size));
  }

  /** Returns whether all has been sent. */
  boolean sendSome(Client client, Output output) {
    if (!reading && sentBytes < size && client.outbox().queuedBytes() == 0) {
      reading = true;
      long position = sentBytes;
      ioQueue.add(
          () -> source.read(piece.clear(), position),
          failure -> {
            if (failure == null) {
              reading = false;
              sentBytes += piece.position();
              output.stream(client, new Slice().wrap(piece.array(), 0, piece.position()));
            } else {
              source.failed(FileErrors.reason(failure));
            }
          });
    }
    return sentBytes == size;
  }
}
