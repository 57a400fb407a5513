package dev.ebb.eventloop;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.ebb.client.Client;
import dev.ebb.dispatch.Dispatcher;
import dev.ebb.dispatch.ServerState;
import dev.ebb.config.Directives;
import dev.ebb.persistence.Persistence;
import dev.ebb.store.Store;
import dev.ebb.store.time.Time;
import java.util.Objects;

/**
 * One turn of the data thread: serve the clients that have sent something, keep house when that is
 * due, and give the store a slice for its background work. The caller polls sockets between turns.
 */
public final class Engine {
  private static final long SLICE_NANOS = 100_000;

  /**
   * A slice may last a number of quarters of the time that clients just took. It gains a quarter
   * with each turn that leaves work undone, so that writers cannot outrun it.
   */
  private static final int MAX_QUARTERS = 8;

  /** One slow command must not be followed by a slice as long. */
  private static final long MAX_SLICE_NANOS = 1_000_000;

  private final ServerState server;
  private final Time time;
  private final Store store;
  private final Persistence persistence;
  private final Dispatcher dispatcher;
  private final ClientService clientService;
  private long lastHousekeepingNanos;
  private long servedNanos;
  private int quarters = 1;
  private boolean sliceDeferred;

  public Engine(ServerState server) {
    this.server = server;
    this.time = server.time;
    this.store = server.store;
    this.persistence = server.persistence;
    this.dispatcher = new Dispatcher(server);
    this.clientService = new ClientService(server, dispatcher);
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
          if (server.isShuttingDown()) {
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
    server.waits.timeOut(startNanos);
    persistence.exchange();
    boolean workLeft = server.replication.exchange();
    boolean served = clientService.serveScheduled();
    server.shutdown.advance();
    if (server.isShuttingDown()) {
      return 0;
    }
    server.statistics.noteUsedBytes(store.usedBytes());

    long nowNanos = served ? time.nanos() : startNanos;
    long periodNanos = SECONDS.toNanos(1) / server.config.get(Directives.HZ);
    store.expirer().hold(server.pacer.shouldWait() || persistence.isBehind());
    if (nowNanos - lastHousekeepingNanos >= periodNanos) {
      lastHousekeepingNanos = nowNanos;
      keepHouse(nowNanos, periodNanos);
    }

    servedNanos += nowNanos - startNanos;
    // Replies leave at the next poll, so a slice that is known to be needed lets them go first.
    sliceDeferred = served && quarters > 1 && !sliceDeferred;
    workLeft |= sliceDeferred || runSlice();
    dispatcher.serveReadyKeys();
    workLeft |= server.tracking.endTurn();
    workLeft |= persistence.exchange();
    workLeft |= server.replication.exchange() || persistence.snapshots.isDue();
    persistence.endTurn(nowNanos);
    long untilResumption = server.suspensions.review(nowNanos);
    if (workLeft || server.clients.scheduledCount() > 0) {
      return 0;
    }
    long untilHousekeeping = lastHousekeepingNanos + periodNanos - nowNanos;
    long untilTimeout =
        Math.min(server.waits.nanosUntilTimeout(nowNanos), server.pause.nanosLeft(nowNanos));
    return sleepNanos(Math.min(untilHousekeeping, Math.min(untilTimeout, untilResumption)));
  }

  /** After the last turn: sends the replies that were waiting for the disk. */
  public void finish() {
    server.suspensions.review(time.nanos());
    clientService.serveScheduled();
  }

  /** The time until the next key is due, or {@code mostNanos} if that is less. */
  private long sleepNanos(long mostNanos) {
    long deadlineMillis = store.expirer().nextEventMillis();
    boolean deadlineIsFirst = deadlineMillis - time.nowMillis() <= NANOSECONDS.toMillis(mostNanos);
    return Math.max(
        0, deadlineIsFirst ? Math.min(mostNanos, time.nanosUntil(deadlineMillis)) : mostNanos);
  }

  /** Returns whether work is left. */
  private boolean runSlice() {
    long share = Math.min(MAX_SLICE_NANOS, servedNanos * quarters / 4);
    servedNanos = 0;
    long budgetNanos = Math.max(SLICE_NANOS, share);
    boolean workLeft = store.runSlice(budgetNanos);
    server.rules.deliverFeeds();
    workLeft |= server.forecaster.runSlice(budgetNanos);
    workLeft |= persistence.runSlice(budgetNanos);
    quarters = workLeft ? Math.min(MAX_QUARTERS, quarters + 1) : 1;
    return workLeft;
  }

  private void keepHouse(long nowNanos, long periodNanos) {
    time.tick();
    store.keepHouse(periodNanos);
    server.rules.deliverFeeds();
    clientService.keepHouse();
    persistence.keepHouse();
    server.replication.keepHouse();
    server.statistics.keepHouse(nowNanos);
  }
}
