package dev.ebb.bench.session;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Endpoint;
import dev.ebb.bench.client.Info;
import dev.ebb.bench.client.Reply;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.report.Progress;
import dev.ebb.bench.report.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * A server on loan to one measure. Closing the session restores the directives that were changed
 * and deletes the keys that were issued. It does not flush, so keys that others wrote meanwhile
 * stay.
 */
public final class Session implements AutoCloseable {
  private static final int REQUESTS_PER_UPDATE = 10_000;
  private static final int KEYS_PER_DELETE = 500;

  private final Endpoint endpoint;
  private final Progress progress;
  private final Settings settings;
  private final Clock clock;
  private final List<Connection> connections = new ArrayList<>();
  private final List<Object[]> lastCommands = new ArrayList<>();
  private final Map<Character, Keys> families = new HashMap<>();
  private Connection connection;
  private Runnable passTurn = () -> {};

  /**
   * Connects to an empty server.
   *
   * @param directives all that {@link #configure} will be given; checked before anything is flushed
   * @param flush whether to empty a server that holds keys, rather than refuse it
   */
  public Session(Endpoint endpoint, List<String> directives, boolean flush, Progress progress) {
    this.endpoint = endpoint;
    this.progress = progress;
    connection = Connection.open(endpoint);
    connections.add(connection);
    try {
      settings = new Settings(connection, directives);
      long held = connection.info("keyspace").keyCount();
      if (held > 0 && !flush) {
        throw new BenchException(
            endpoint
                + " is not empty (keys: "
                + Table.count(held)
                + "); use an empty server, or pass --flush to delete them all");
      }
      if (held > 0) {
        connection.call("FLUSHALL");
      }
      clock = ServerClock.of(connection);
    } catch (BenchException e) {
      connection.close();
      throw e;
    }
  }

  public Connection connection() {
    return connection;
  }

  /** Another connection, which closes with the session. */
  public Connection connect() {
    Connection another = Connection.open(endpoint);
    connections.add(another);
    return another;
  }

  /** Opens a connection that stays idle, and closes with the session. */
  public void connectIdle() {
    connections.add(Connection.openIdle(endpoint));
  }

  public Clock clock() {
    return clock;
  }

  public Progress progress() {
    return progress;
  }

  /** Names what lets other servers have a turn, where several are measured together. */
  public void shareTurns(Runnable passTurn) {
    this.passTurn = passTurn;
  }

  public void passTurn() {
    passTurn.run();
  }

  public Keys keys(char family) {
    return families.computeIfAbsent(family, Keys::new);
  }

  public void configure(String directive, Object value) {
    settings.set(connection, directive, value);
  }

  /** For a measure whose values are filler, which would shrink as no real ones do. */
  public void keepValuesPlain() {
    settings.setIfKnown(connection, "value-compression", "no");
  }

  /**
   * Shuts the server down without a save, and has a shell command start it on this machine. Returns
   * the microseconds until it had loaded its data. Earlier connections are void.
   */
  public long restart(String command) {
    long micros = Restart.time(endpoint, clock, command);
    connection = connect();
    return micros;
  }

  /** The same for a server that the measure has started itself. */
  public long restart(Node node) {
    node.close();
    Nodes.requireFree(node.endpoint().port());
    node.start();
    connection = connect();
    return node.startMicros();
  }

  /** A stage that pipelines writes, all of which must succeed. */
  public void load(String stage, int count, IntFunction<byte[]> writes) {
    run(stage, count, writes, reply -> reply.orThrow("a write"));
  }

  /** A stage that pipelines requests. */
  public void run(String stage, int count, IntFunction<byte[]> requests, Consumer<Reply> replies) {
    progress.stage(stage);
    connection.pipeline(
        count,
        i -> {
          if (i % REQUESTS_PER_UPDATE == 0) {
            progress.update(i, count);
          }
          return requests.apply(i);
        },
        replies);
  }

  /** Has a command run at the end of the clean-up, however the measure ends. */
  public void lastly(Object... command) {
    lastCommands.add(command);
  }

  /** Deletes a family's keys, expired or not, and numbers it from 0 again. */
  public void delete(Keys keys) {
    delete(connection, keys);
  }

  private void delete(Connection via, Keys keys) {
    long issued = keys.issued();
    int commands = Math.toIntExact((issued + KEYS_PER_DELETE - 1) / KEYS_PER_DELETE);
    via.pipeline(
        commands,
        command -> {
          progress.update(command, commands);
          long first = (long) command * KEYS_PER_DELETE;
          var words = new ArrayList<Object>(List.of("DEL"));
          for (long number = first; number < Math.min(issued, first + KEYS_PER_DELETE); number++) {
            words.add(keys.name(number));
          }
          return Request.of(words.toArray());
        },
        reply -> reply.orThrow("DEL"));
    keys.forget();
  }

  /** The keys in the database, counting expired ones that the server has not reclaimed. */
  public long keysHeld() {
    return connection.call("DBSIZE").number();
  }

  public double residentBytes() {
    return connection.info("memory").number("used_memory_rss");
  }

  public double usedBytes() {
    return connection.info("memory").number("used_memory");
  }

  /** The CPU time of all the server's threads since it started. */
  public double cpuSeconds() {
    Info cpu = connection.info("cpu");
    return cpu.number("used_cpu_sys") + cpu.number("used_cpu_user");
  }

  /** Ends the session with no clean-up. */
  void disconnect() {
    connections.forEach(Connection::close);
  }

  @Override
  public void close() {
    // The interrupt that ended the measure must not end the clean-up too.
    boolean interrupted = Thread.interrupted();
    disconnect();
    // A failed measure may have left its connections in the middle of a pipeline.
    try (Connection fresh = Connection.open(endpoint)) {
      progress.stage("cleaning up");
      settings.restore(fresh);
      families.values().forEach(keys -> delete(fresh, keys));
      lastCommands.forEach(fresh::call);
    } catch (BenchException e) {
      throw new BenchException("could not clean up: " + e.getMessage() + settings.unrestored(), e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
