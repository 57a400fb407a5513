package dev.ebb.client;

import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.time.Time;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The clients that wait for something other than a key. They are few, so each turn asks them all.
 */
public final class Suspensions {
  private static final long NO_TIMEOUT = Long.MAX_VALUE;

  record Suspension(
      BooleanSupplier isOver,
      Consumer<ReplyWriter> answer,
      boolean endsByItself,
      long startNanos,
      long timeoutNanos) {
    long nanosLeft(long nowNanos) {
      return timeoutNanos - Math.max(0, nowNanos - startNanos);
    }
  }

  private final Clients clients;
  private final Output output;
  private final ReplyGate gate;
  private final Time time;
  private final Map<Client, Suspension> suspended = new LinkedHashMap<>();

  public Suspensions(Clients clients, Output output, ReplyGate gate, Time time) {
    this.clients = clients;
    this.output = output;
    this.gate = gate;
    this.time = time;
  }

  /** Answers a client's command once some work of the server's own is over. */
  public void awaitServer(Client client, BooleanSupplier isOver, Consumer<ReplyWriter> answer) {
    long batch = gate.neededBatch();
    BooleanSupplier isSafe = () -> isOver.getAsBoolean() && gate.isReleased(batch);
    begin(client, new Suspension(isSafe, unlessMuted(client, answer), true, 0, NO_TIMEOUT));
  }

  /** Keeps a client's next request waiting for the server. A timeout of 0 is none. */
  public void holdBack(Client client, BooleanSupplier isOver, long timeoutMillis) {
    begin(client, new Suspension(isOver, reply -> {}, true, time.nanos(), nanosOf(timeoutMillis)));
  }

  private static long nanosOf(long timeoutMillis) {
    return timeoutMillis == 0 ? NO_TIMEOUT : TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
  }

  /**
   * Answers a client's command once other servers have done something, or at a timeout; 0 is none.
   */
  public void awaitOthers(
      Client client, BooleanSupplier isOver, Consumer<ReplyWriter> answer, long timeoutMillis) {
    long timeoutNanos = nanosOf(timeoutMillis);
    begin(
        client,
        new Suspension(isOver, unlessMuted(client, answer), false, time.nanos(), timeoutNanos));
  }

  private static Consumer<ReplyWriter> unlessMuted(Client client, Consumer<ReplyWriter> answer) {
    return client.session().replies == Session.Replies.ON ? answer : reply -> {};
  }

  private void begin(Client client, Suspension suspension) {
    client.suspension = suspension;
    suspended.put(client, suspension);
  }

  /** Answers those whose wait is over. Returns the time until the next timeout. */
  public long review(long nowNanos) {
    long nextNanos = Long.MAX_VALUE;
    if (suspended.isEmpty()) {
      return nextNanos;
    }
    for (var each = suspended.entrySet().iterator(); each.hasNext(); ) {
      Map.Entry<Client, Suspension> waiting = each.next();
      Suspension suspension = waiting.getValue();
      if (suspension.nanosLeft(nowNanos) <= 0 || suspension.isOver().getAsBoolean()) {
        resume(waiting.getKey(), suspension.answer());
        each.remove();
      } else {
        nextNanos = Math.min(nextNanos, suspension.nanosLeft(nowNanos));
      }
    }
    return nextNanos;
  }

  /** Ends a wait for other servers with an error, or if that is null as its timeout would. */
  public boolean interrupt(Client client, @Nullable String error) {
    Suspension suspension = client.suspension;
    if (suspension == null || suspension.endsByItself()) {
      return false;
    }
    suspended.remove(client);
    resume(
        client,
        error == null ? suspension.answer() : unlessMuted(client, reply -> reply.error(error)));
    return true;
  }

  private void resume(Client client, Consumer<ReplyWriter> answer) {
    client.suspension = null;
    output.push(client, answer);
    clients.schedule(client);
  }

  public void forget(Client client) {
    client.suspension = null;
    suspended.remove(client);
  }

  public int count() {
    return suspended.size();
  }
}
