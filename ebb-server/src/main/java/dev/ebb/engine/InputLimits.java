package dev.ebb.engine;

import dev.ebb.client.Client;
import dev.ebb.client.Inbox;
import dev.ebb.client.Origin;
import dev.ebb.command.ServerState;
import dev.ebb.config.Directives;
import dev.ebb.engine.RequestRunner.Stop;
import dev.ebb.stats.Counter;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Bounds the input that is held for a client. Requests that have to be held whole close it at
 * {@code client-query-buffer-limit}. Those that only wait behind others stop the reading instead,
 * and close it only if it has also stopped reading its replies, so that neither side can go on.
 */
final class InputLimits {
  private static final Logger LOG = LoggerFactory.getLogger(InputLimits.class);

  private static final long MAX_BYTES_BEFORE_AUTH = 1 << 20;

  /** A client that sends faster than its commands run is left to TCP's flow control from here. */
  private static final long READ_AHEAD_BYTES = 1 << 20;

  private static final long DEADLOCK_MILLIS = 1_000;

  private final ServerState server;

  /** The clients that are at the limit and backed up, and how far their replies had come. */
  private final Map<Client, Long> jammed = new HashMap<>();

  private long reviewMillis;

  InputLimits(ServerState server) {
    this.server = server;
  }

  /** Applies the limits after a client's commands have stopped for this turn. */
  void apply(Client client, Stop stop) {
    // A log is fed at the pace at which it runs, and must be taken whatever it holds.
    if (client.session().origin != Origin.USER) {
      return;
    }
    Inbox inbox = client.inbox();
    long limit = server.config.get(Directives.CLIENT_QUERY_BUFFER_LIMIT);
    if (!server.clients.isAuthorized(client)) {
      limit = Math.min(limit, MAX_BYTES_BEFORE_AUTH);
    }
    // A blocked client is read on too, or its leaving would go unnoticed.
    long waiting =
        stop == Stop.NEEDS_INPUT || stop == Stop.NEEDS_WAKING ? 0 : inbox.unparsedBytes();
    if (inbox.heldBytes() - waiting > limit) {
      close(client);
      return;
    }
    // One whose replies have backed up is read on: it may send everything before it reads.
    boolean isJammed = stop == Stop.NEEDS_READER && inbox.heldBytes() > limit;
    if (isJammed) {
      jammed.putIfAbsent(client, -1L);
    } else if (!jammed.isEmpty()) {
      jammed.remove(client);
    }
    boolean isAhead = stop == Stop.NEEDS_TURN && waiting > READ_AHEAD_BYTES;
    client.connection().pauseReading(isJammed || isAhead);
  }

  /** Closes the jammed clients that have read nothing since the last review. */
  void keepHouse() {
    if (server.time.steadyMillis() - reviewMillis < DEADLOCK_MILLIS) {
      return;
    }
    reviewMillis = server.time.steadyMillis();
    for (Map.Entry<Client, Long> entry : jammed.entrySet()) {
      long progress = entry.getKey().outbox().handedOverBytes();
      if (entry.setValue(progress) == progress && entry.getKey().isOpen()) {
        close(entry.getKey());
      }
    }
    jammed.keySet().removeIf(client -> !client.isOpen());
  }

  private void close(Client client) {
    LOG.warn("Closing client {}: its requests pass client-query-buffer-limit", client);
    server.statistics.count(Counter.CLIENT_QUERY_BUFFER_LIMIT_DISCONNECTIONS);
    server.clients.close(client);
  }
}
