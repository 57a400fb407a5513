package dev.ebb.client;

import dev.ebb.store.bytes.Slice;

/** A client's socket, or a test's stand-in for one. Only the data thread calls it. */
public interface Connection {
  /** The client's end, as {@code host:port}. */
  String remoteAddress();

  /** The server's end, as {@code host:port}. */
  String localAddress();

  boolean isLoopback();

  /** Whether it has room for more. The engine is told when it has again. */
  boolean isWritable();

  /** Takes a copy of the bytes, to be sent by the next {@link #flush}. */
  void write(Slice bytes);

  void flush();

  /** What has been written and has not yet left the process. */
  long unsentBytes();

  /** Stops or resumes reading from the socket. */
  void pauseReading(boolean paused);

  /** Closes the connection once all that was written has left. */
  void closeWhenSent();

  void closeNow();
}
