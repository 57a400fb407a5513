package dev.ebb.engine;

import dev.ebb.client.Client;
import dev.ebb.client.Origin;
import dev.ebb.client.Session;
import dev.ebb.command.ServerState;
import dev.ebb.config.Directives;
import dev.ebb.stats.Counter;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies {@code maxmemory-clients}, by closing the clients that hold most. */
final class ClientEvictor {
  private static final Logger LOG = LoggerFactory.getLogger(ClientEvictor.class);

  /** As in Redis, a lower limit counts as this, so that clients can still correct it. */
  private static final long LEAST_LIMIT_BYTES = 128 << 10;

  /** Adding up visits every client, so it waits until the buffers have grown by such a share. */
  private static final int COUNTS_PER_LIMIT = 16;

  /** It is read once, because I/O threads go on sending. */
  private record Holding(Client client, long bytes) {
    static Holding of(Client client) {
      return new Holding(client, client.inbox().heldBytes() + client.outbox().heldBytes());
    }
  }

  private final ServerState server;
  private long limitBytes;
  private long bufferBytesAtCount;

  ClientEvictor(ServerState server) {
    this.server = server;
    configure();
    server.config.onChange(this::configure, Directives.MAXMEMORY_CLIENTS, Directives.MAXMEMORY);
  }

  private void configure() {
    String limit = server.config.get(Directives.MAXMEMORY_CLIENTS);
    long bytes =
        limit.endsWith("%")
            ? server.config.get(Directives.MAXMEMORY) / 100 * Long.parseLong(limit.replace("%", ""))
            : Long.parseLong(limit);
    limitBytes = bytes == 0 ? 0 : Math.max(LEAST_LIMIT_BYTES, bytes);
    bufferBytesAtCount = 0;
  }

  /** Runs whenever a client has been attended to. */
  void review() {
    if (limitBytes == 0) {
      return;
    }
    long bufferBytes = server.bufferUse.bytes();
    bufferBytesAtCount = Math.min(bufferBytesAtCount, bufferBytes);
    if (bufferBytes - bufferBytesAtCount > limitBytes / COUNTS_PER_LIMIT) {
      bufferBytesAtCount = bufferBytes;
      enforce();
    }
  }

  /** Also runs at each housekeeping, since the other users of the buffers can hide growth. */
  void enforce() {
    if (limitBytes == 0) {
      return;
    }
    List<Holding> holdings =
        server.clients.all().stream().filter(ClientEvictor::counts).map(Holding::of).toList();
    long excess = holdings.stream().mapToLong(Holding::bytes).sum() - limitBytes;
    if (excess <= 0) {
      return;
    }
    Queue<Holding> largestFirst =
        new PriorityQueue<>(Comparator.comparingLong(Holding::bytes).reversed());
    largestFirst.addAll(holdings);
    while (excess > 0) {
      Holding victim = largestFirst.remove();
      excess -= victim.bytes();
      LOG.warn(
          "Closing client {}: it holds {} bytes, and maxmemory-clients is passed",
          victim.client(),
          victim.bytes());
      server.statistics.count(Counter.EVICTED_CLIENTS);
      server.clients.close(victim.client());
    }
  }

  private static boolean counts(Client client) {
    Session session = client.session();
    return session.origin == Origin.USER && !session.replica && !session.noEvict;
  }
}
