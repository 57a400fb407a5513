package dev.ebb.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.time.Time;

/** CLIENT PAUSE: what is paused, and until when. */
public final class ClientPause {
  /** Over a century, and short of overflowing the stopwatch. */
  private static final long MAX_NANOS = Long.MAX_VALUE / 2;

  private final BlockedClients blocked;
  private final Keyspace keyspace;
  private final Time time;
  private boolean on;
  private int holds;
  private boolean coversReads;
  private long endNanos;

  public ClientPause(BlockedClients blocked, Keyspace keyspace, Time time) {
    this.blocked = blocked;
    this.keyspace = keyspace;
    this.time = time;
  }

  /** Starts a pause. One that is in force gets neither shorter nor less strict. */
  public void begin(long millis, boolean readsToo) {
    long nowNanos = time.nanos();
    long nanos = Math.min(MAX_NANOS, MILLISECONDS.toNanos(millis));
    endNanos = nowNanos + (on ? Math.max(nanos, endNanos - nowNanos) : nanos);
    on = true;
    coversReads |= readsToo;
    keyspace.keepLapsed(true);
  }

  public void end() {
    on = false;
    coversReads = false;
    letGo();
  }

  /**
   * Pauses writes for the server's own reasons, until {@link #releaseWrites} and whatever CLIENT
   * UNPAUSE says.
   */
  public void holdWrites() {
    holds++;
    keyspace.keepLapsed(true);
  }

  public void releaseWrites() {
    holds--;
    letGo();
  }

  public boolean holdsWrites() {
    return holds > 0;
  }

  /** A client that is still to be paused is held again when it next runs. */
  private void letGo() {
    keyspace.keepLapsed(isOn());
    blocked.unblockPaused();
  }

  public void endIfDue(long nowNanos) {
    if (nanosLeft(nowNanos) <= 0) {
      end();
    }
  }

  /** The time until the pause ends, or {@link Long#MAX_VALUE} if there is none. */
  public long nanosLeft(long nowNanos) {
    return on ? endNanos - nowNanos : Long.MAX_VALUE;
  }

  public boolean isOn() {
    return on || holds > 0;
  }

  public boolean coversReads() {
    return coversReads;
  }

  /** Stops a client's requests until the pause ends. */
  public void hold(Client client) {
    blocked.block(client, Block.Reason.PAUSE, 0);
  }
}
