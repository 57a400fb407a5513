package dev.ebb.persistence;

import dev.ebb.client.Client;
import dev.ebb.client.Clients;
import dev.ebb.store.bytes.Slice;
import dev.ebb.text.Words;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.OptionalLong;

/** Feeds the commands of a file to a client of its own, so that they run as any others do. */
final class LogReplay {
  private static final int PIECE_BYTES = 64 << 10;

  /** Decides on a file that ends in the middle of a command or a transaction. */
  @FunctionalInterface
  interface TornEnd {
    void at(long offset) throws IOException;
  }

  private final Clients clients;
  private final Client client;
  private final TornEnd tornEnd;
  private final ByteBuffer piece = ByteBuffer.allocate(PIECE_BYTES);

  LogReplay(Clients clients, TornEnd tornEnd) {
    this.clients = clients;
    this.client = clients.forFile();
    this.tornEnd = tornEnd;
  }

  long appliedBytes() {
    return client.inbox().appliedBytes();
  }

  boolean awaitsTurn() {
    return client.isScheduled();
  }

  /** Feeds more of {@code file[start, end)}. Returns false when all of it has run. */
  boolean feedSome(FileChannel file, long start, long end) throws IOException {
    if (awaitsTurn()) {
      return true;
    }
    long applied = start + appliedBytes();
    if (client.session().fault != null) {
      throw new IOException("at offset " + applied + ": " + Words.quote(client.session().fault));
    }
    if (!client.isOpen() || client.isBlocked()) {
      throw new IOException("at offset " + applied + ": a command waits, or ends the connection");
    }
    long position = start + client.inbox().totalBytes();
    if (position < end) {
      client.inbox().spool(read(file, position));
      clients.schedule(client);
      return true;
    }
    if (applied < end) {
      OptionalLong resumption = LogTail.resumption(file, applied);
      if (resumption.isPresent()) {
        throw new IOException(
            "at offset %d: a length reaches beyond the end of the file, though whole commands follow from offset %d"
                .formatted(applied, resumption.getAsLong()));
      }
      tornEnd.at(applied);
    }
    return false;
  }

  private Slice read(FileChannel file, long position) throws IOException {
    if (file.read(piece.clear(), position) < 0) {
      throw new EOFException("it has shrunk while it was being read");
    }
    return new Slice().wrap(piece.array(), 0, piece.position());
  }

  void close() {
    clients.close(client);
  }
}
