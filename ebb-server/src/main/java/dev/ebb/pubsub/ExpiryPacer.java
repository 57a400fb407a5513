package dev.ebb.pubsub;

import dev.ebb.client.Client;
import dev.ebb.client.Output;
import dev.ebb.config.OutputLimits;
import dev.ebb.store.time.Time;
import java.util.HashMap;
import java.util.Map;

/**
 * Slows a mass expiry to the pace of the subscribers and replicas that are reading of it, which
 * would otherwise pass their output limit and be closed. Expired keys stay hidden meanwhile.
 */
public final class ExpiryPacer {
  /** A subscriber that has read nothing for this long is not waited for. */
  private static final long STALLED_MILLIS = 1_000;

  /** Nor is one that has not caught up after this long. */
  private static final long PATIENCE_MILLIS = 60_000;

  private static final class Laggard {
    final long sinceMillis;
    long progressMillis;
    long handedOverBytes;

    Laggard(long nowMillis, long handedOverBytes) {
      this.sinceMillis = nowMillis;
      this.progressMillis = nowMillis;
      this.handedOverBytes = handedOverBytes;
    }
  }

  private final Output output;
  private final Time time;
  private final Map<Client, Laggard> laggards = new HashMap<>();

  public ExpiryPacer(Output output, Time time) {
    this.output = output;
    this.time = time;
  }

  /** Notes a replica, or a subscriber that has just been sent an {@code expired} event. */
  public void watch(Client subscriber) {
    if (isBehind(subscriber) && !laggards.containsKey(subscriber)) {
      long handedOver = subscriber.outbox().handedOverBytes();
      laggards.put(subscriber, new Laggard(time.runningMillis(), handedOver));
    }
  }

  /** Whether reclaiming should wait for now. */
  public boolean shouldWait() {
    if (laggards.isEmpty()) {
      return false;
    }
    // A replica that keeps the pace is waited for anew each time, since losing it costs a sync.
    laggards
        .keySet()
        .removeIf(
            client ->
                client.session().replica ? !isBehind(client) : client.outbox().waitingBytes() == 0);
    long now = time.runningMillis();
    boolean wait = false;
    for (Map.Entry<Client, Laggard> watched : laggards.entrySet()) {
      Laggard laggard = watched.getValue();
      long handedOver = watched.getKey().outbox().handedOverBytes();
      if (handedOver != laggard.handedOverBytes) {
        laggard.handedOverBytes = handedOver;
        laggard.progressMillis = now;
      }
      wait |=
          isBehind(watched.getKey())
              && now - laggard.progressMillis < STALLED_MILLIS
              && now - laggard.sinceMillis < PATIENCE_MILLIS;
    }
    return wait;
  }

  /** Half of the nearer limit leaves room for the events of the slice that is running. */
  private boolean isBehind(Client subscriber) {
    OutputLimits.Limit limit = output.limitOf(subscriber);
    long queued = subscriber.outbox().waitingBytes();
    return (limit.softBytes() > 0 && queued > limit.softBytes() / 2)
        || (limit.hardBytes() > 0 && queued > limit.hardBytes() / 2);
  }
}
