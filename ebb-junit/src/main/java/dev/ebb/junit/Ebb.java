package dev.ebb.junit;

import dev.ebb.lifecycle.SteeredServer;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Supplier;

/** The server of an {@link EbbTest}. The test moves its clock, and can make it fail. */
public final class Ebb {
  /** A Spring context, and so its server, starts only when it is first needed. */
  private final Supplier<SteeredServer> steered;

  Ebb(Supplier<SteeredServer> steered) {
    this.steered = steered;
  }

  /**
   * Tells the TCP port.
   *
   * @return the port that the server listens on
   */
  public int port() {
    return steered.get().server().port();
  }

  /**
   * Tells where a client connects.
   *
   * @return an address such as {@code redis://127.0.0.1:41327}, which never holds a password
   */
  public URI uri() {
    return steered.get().server().uri();
  }

  /**
   * Tells where each of the {@link EbbTest#shards} listens. A cluster's client needs only one.
   *
   * @return as many addresses as there are shards, or else the one of {@link #uri}
   */
  public List<URI> uris() {
    return steered.get().server().uris();
  }

  /**
   * Lets the code under test share the server's time.
   *
   * @return a clock in UTC that follows {@link #advance}
   */
  public Clock clock() {
    InstantSource source = steered.get()::now;
    return source.withZone(ZoneOffset.UTC);
  }

  /**
   * Lets time pass at once. Commands that have reached the server run first. When this returns, the
   * keys and fields whose TTL was at most {@code duration} are gone, their events are sent, and
   * blocked commands whose time is up have been answered.
   *
   * @param duration from zero to 100 years
   * @throws IllegalArgumentException if the duration is outside that range
   * @throws IllegalStateException if the server has stopped
   */
  public void advance(Duration duration) {
    steered.get().advance(duration);
  }

  /**
   * Closes every client's connection, as a restart or a proxy would. The data stays, and clients
   * may connect again at once.
   */
  public void dropConnections() {
    steered.get().dropConnections();
  }

  /**
   * Makes every reply and message arrive late, until {@link #heal}. Commands still run at once, so
   * a write that has timed out has taken effect.
   *
   * @param delay in real time, which clients' timeouts follow; from zero to 100 years
   * @throws IllegalArgumentException if the delay is outside that range
   */
  public void delayReplies(Duration delay) {
    steered.get().delayReplies(delay);
  }

  /**
   * Makes commands answer with an error instead of running, until {@link #heal}. A script's own
   * calls still run.
   *
   * @param error with its code, such as {@code "READONLY You can't write against a read only
   *     replica."}
   * @param commands such as {@code "SET"}; if none is named, all but those that look after a
   *     connection, such as HELLO, AUTH, PING, CLUSTER and DISCARD
   * @throws IllegalArgumentException if the error is not one line, or a command does not exist
   */
  public void failCommands(String error, String... commands) {
    steered.get().failCommands(error, List.of(commands));
  }

  /** Ends {@link #delayReplies} and {@link #failCommands}. Replies that were waiting leave now. */
  public void heal() {
    steered.get().heal();
  }
}
