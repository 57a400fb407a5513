package dev.ebb.lifecycle;

import dev.ebb.client.Clients;
import dev.ebb.config.EmbeddedConfig;
import dev.ebb.dispatch.InjectedErrors;
import dev.ebb.dispatch.ServerState;
import dev.ebb.pubsub.ExpiryPacer;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An embedded server whose time a test moves, and that fails when told to. It serves {@code
 * ebb-junit}; not a supported API.
 */
public final class SteeredServer implements AutoCloseable {
  /** The stopwatch can tell a step forward from one back for 292 years. */
  private static final Duration MAX_STEP = Duration.ofDays(36_500);

  private static final long READER_POLL_NANOS = 1_000_000;

  private final Server server;
  private final boolean isClockRunning;

  /** What the wall clock showed when it was last set to the real time. */
  private volatile Instant standstill = realTime();

  private volatile Duration advanced = Duration.ZERO;

  private volatile long skippedNanos;
  private volatile boolean hasFaults;

  /** The data thread for which the clock runs a millisecond ahead. */
  private volatile @Nullable Thread leader;

  public SteeredServer(EmbeddedConfig config, boolean isClockRunning) {
    this.isClockRunning = isClockRunning;
    server =
        Server.startEmbedded(
            config,
            () -> now().plusMillis(Thread.currentThread().equals(leader) ? 1 : 0),
            () -> System.nanoTime() + skippedNanos);
    onEachShard(loop -> loop.network.allowDelays(System::nanoTime));
  }

  private void onEachShard(Consumer<DataLoop> task) {
    server.threads().forEach(thread -> thread.run(task));
  }

  private static Instant realTime() {
    return Instant.now().truncatedTo(ChronoUnit.MILLIS);
  }

  public Server server() {
    return server;
  }

  /** The wall clock. The stopwatch runs in any case, since it also measures slices. */
  public Instant now() {
    return (isClockRunning ? Instant.now() : standstill).plus(advanced);
  }

  /** Moves both clocks, and returns when all that follows from it has happened. */
  public void advance(Duration step) {
    if (step.isNegative() || step.compareTo(MAX_STEP) > 0) {
      throw new IllegalArgumentException("time advances by 0 to 100 years, not by " + step);
    }
    moveClock(
        DataLoop::catchUp,
        () -> skip(step),
        loop -> {
          loop.state().pause.endIfDue(loop.state().time.nanos());
          removeDueKeys(loop);
          loop.catchUp();
        });
  }

  private synchronized void skip(Duration step) {
    advanced = advanced.plus(step);
    skippedNanos += step.toNanos();
  }

  /**
   * Every shard takes the first step, then the one clock moves, and then every shard takes the
   * last.
   */
  private void moveClock(Consumer<DataLoop> before, Runnable move, Consumer<DataLoop> after) {
    List<DataThread> others = server.threads().subList(1, server.threads().size());
    others.forEach(thread -> thread.run(before));
    server.threads().get(0).run(before.andThen(loop -> move.run()).andThen(after));
    others.forEach(thread -> thread.run(after));
  }

  /** As in any mass expiry, subscribers that read are waited for. */
  private void removeDueKeys(DataLoop loop) {
    ExpiryPacer pacer = loop.state().pacer;
    while (reclaimAtPace(loop.state())) {
      while (pacer.shouldWait()) {
        loop.network.poll(READER_POLL_NANOS);
        loop.catchUp();
      }
    }
  }

  /**
   * Returns whether keys may be left. A key lives through the millisecond of its deadline, which on
   * a standing clock would never end. So the clock runs one ahead while no command can see it.
   */
  private boolean reclaimAtPace(ServerState state) {
    leader = Thread.currentThread();
    state.time.tick();
    boolean someLeft;
    do {
      someLeft = state.store.expirer().reclaimSome();
    } while (someLeft && !state.pacer.shouldWait());
    leader = null;
    state.time.tick();
    return someLeft;
  }

  /**
   * Ends a pause and all faults. The wall clock returns to the real time, because clients derive
   * absolute deadlines from their own clocks.
   */
  public void reset(boolean removesKeys) {
    heal();
    moveClock(
        loop -> {
          loop.state().pause.end();
          loop.catchUp();
          if (removesKeys) {
            loop.state().flushAll();
          }
        },
        () -> {
          advanced = Duration.ZERO;
          standstill = realTime();
        },
        DataLoop::catchUp);
  }

  /** Closes the clients' connections, once the commands that have arrived have run. */
  public void dropConnections() {
    onEachShard(
        loop -> {
          loop.catchUp();
          Clients clients = loop.state().clients;
          clients.all().forEach(clients::close);
          loop.catchUp();
        });
  }

  public void delayReplies(Duration delay) {
    if (delay.isNegative() || delay.compareTo(MAX_STEP) > 0) {
      throw new IllegalArgumentException("replies are delayed by 0 to 100 years, not by " + delay);
    }
    hasFaults = true;
    onEachShard(loop -> loop.network.delayReplies(delay.toNanos()));
  }

  /** See {@link InjectedErrors#inject}. */
  public void failCommands(String error, List<String> names) {
    hasFaults = true;
    onEachShard(
        loop -> {
          loop.catchUp();
          loop.state().injectedErrors.inject(error, names);
        });
  }

  /** Without a fault it does nothing, so a test may have stopped the server. */
  public void heal() {
    if (hasFaults) {
      hasFaults = false;
      onEachShard(
          loop -> {
            loop.catchUp();
            loop.state().injectedErrors.clear();
            loop.network.delayReplies(0);
          });
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
