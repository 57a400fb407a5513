package dev.ebb.replication;

import java.io.IOException;

/** What replication asks of the rest of the server. */
public interface Host {
  int port();

  /** Drops all keys and functions, and tells those who watch them. */
  void discardData();

  /** Tells those who wait for keys that any may have come. */
  void dataArrived();

  /** Ends the waits of clients that took this server for a primary. */
  void dismissBlockedClients();

  void fail(IOException cause);
}
