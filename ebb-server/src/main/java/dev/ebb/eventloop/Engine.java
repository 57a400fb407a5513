package dev.ebb.eventloop;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.ebb.client.Client;
import dev.ebb.config.Directives;
import dev.ebb.dispatch.Dispatcher;
import dev.ebb.dispatch.ServerState;
import dev.ebb.persistence.Persistence;
import dev.ebb.stats.LatencyMonitor;
import dev.ebb.store.Store;
import dev.ebb.store.time.Time;
import java.util.Objects;

/**
 * One turn of the data thread: serve the clients that have sent something, keep house when that is
 * due, and give the background jobs a slice. The caller polls sockets between turns.
 */
public final class Engine {
  private final ServerState server;
  private final Time time;
  private final Store store;
  private final Persistence persistence;
  private final Dispatcher dispatcher;
  private final ClientService clientService;
  private final BackgroundJobs jobs;
  private long lastHousekeepingNanos;

  public Engine(ServerState server) {
    this.server = server;
    this.time = server.time;
    this.store = server.store;
    this.persistence = server.persistence;
    this.dispatcher = new Dispatcher(server);
    this.clientService = new ClientService(server, dispatcher);
    this.jobs =
        new BackgroundJobs(
            store,
            clientService,
            server.unlinker,
            server.leases,
            server.clusterHost.dropper,
            server.migrationTargets,
            server.forecaster,
            persistence,
            server.replication,
            server.tracking);
    this.lastHousekeepingNanos = time.nanos();
    StoreSettings.follow(server.config, store);
  }

  public ClientService clients() {
    return clientService;
  }

  /** Names what polls the sockets, without waiting, while a script holds up the turn. */
  public void pollWhileBusy(Runnable poll) {
    server.scripts.watchdog.whileBusy(
        () -> {
          Client scripting = Objects.requireNonNull(server.output.served());
          server.output.interrupt(
              () -> {
                poll.run();
                clientService.serveBeside(scripting);
              });
          if (server.shutdown.isStopping()) {
            server.scripts.watchdog.haltForShutdown();
          }
        });
  }

  /** Takes a turn, and returns how many nanoseconds may pass before the next if nothing arrives. */
  public long turn() {
    long startNanos = time.nanos();
    time.tick();
    server.pause.endIfDue(startNanos);
    dispatcher.serveReadyKeys();
    server.blockedClients.timeOut(startNanos);
    server.blockingKeys.markRetries(startNanos);
    server.clusterHost.exchange();
    persistence.exchange();
    boolean workLeft = server.replication.exchange();
    boolean served = clientService.serveScheduled();
    server.shutdown.advance();
    if (server.shutdown.isStopping()) {
      return 0;
    }
    server.statistics.noteUsedBytes(store.usedBytes(), time.nowMillis());

    long nowNanos = served ? time.nanos() : startNanos;
    long periodNanos = SECONDS.toNanos(1) / server.config.get(Directives.HZ);
    store.expirer().hold(server.pacer.shouldWait() || persistence.isBehind());
    store.compressor().hold(persistence.isBehind());
    if (nowNanos - lastHousekeepingNanos >= periodNanos) {
      time.tick();
      store.curve().keepHouse(nowNanos - lastHousekeepingNanos);
      lastHousekeepingNanos = nowNanos;
      jobs.keepHouse(periodNanos);
      server.statistics.keepHouse(nowNanos);
      server.hotKeys.stopIfDue();
    }
    workLeft |= jobs.runSlice(served, nowNanos - startNanos);
    long endNanos = time.nanos();
    server.latency.record(LatencyMonitor.Event.BACKGROUND_WORK, endNanos - nowNanos);
    server.statistics.countTurn(endNanos - startNanos, served);
    dispatcher.serveReadyKeys();
    server.tracking.sendBroadcasts();
    long untilCluster = server.clusterHost.exchange();
    workLeft |= persistence.exchange();
    workLeft |= server.replication.exchange() || persistence.snapshots.isDue();
    persistence.endTurn(nowNanos);
    server.blockedClients.unblockSatisfied();
    if (workLeft || server.clients.scheduledCount() > 0) {
      return 0;
    }
    long untilHousekeeping = Math.min(untilCluster, lastHousekeepingNanos + periodNanos - nowNanos);
    long untilTimeout =
        Math.min(
            server.blockedClients.nanosUntilTimeout(nowNanos),
            server.blockingKeys.nanosUntilRetry(nowNanos));
    return sleepNanos(
        Math.min(untilHousekeeping, Math.min(untilTimeout, server.pause.nanosLeft(nowNanos))));
  }

  /** After the last turn: sends the replies that were waiting for the disk. */
  public void finish() {
    server.blockedClients.unblockSatisfied();
    clientService.serveScheduled();
  }

  /** The time until the next key is due, or {@code mostNanos} if that is less. */
  private long sleepNanos(long mostNanos) {
    long deadlineMillis = store.expirer().nextEventMillis();
    boolean deadlineIsFirst = deadlineMillis - time.nowMillis() <= NANOSECONDS.toMillis(mostNanos);
    return Math.max(
        0, deadlineIsFirst ? Math.min(mostNanos, time.nanosUntil(deadlineMillis)) : mostNanos);
  }
}
