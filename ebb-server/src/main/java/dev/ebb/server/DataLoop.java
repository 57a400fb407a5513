package dev.ebb.server;

import dev.ebb.command.ServerState;
import dev.ebb.commands.Commands;
import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.config.Directives;
import dev.ebb.engine.Engine;
import dev.ebb.net.Network;
import dev.ebb.net.Transport;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import dev.ebb.version.Version;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of the data thread: poll the sockets, take the engine's turn, and again. */
final class DataLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DataLoop.class);

  private final Config config;
  private final Transport transport;
  private final MemoryCeiling ceiling = MemoryCeiling.ofThisJvm();
  private final ExecutorService blockHelper =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "ebb-memory"));
  private final PagePool pool = new PagePool(ceiling.bytes(), blockHelper);
  private final ServerState state;
  private final Engine engine;
  private final Network network;
  private volatile boolean stopRequested;
  private volatile int port;

  DataLoop(Config config, InstantSource clock, Transport transport) {
    this.config = config;
    this.transport = transport;
    var random = new SplittableRandom(new SecureRandom().nextLong());
    state =
        new ServerState(
            config,
            new Time(clock, System::nanoTime),
            random,
            pool,
            Runtime.getRuntime().maxMemory(),
            Commands.table());
    engine = new Engine(state);
    network = new Network(transport, config, engine.clients());
    engine.pollWhileBusy(this::pollBesideScript);
  }

  private void pollBesideScript() {
    network.poll(0);
    if (stopRequested) {
      state.shutDown();
    }
  }

  /** Starts to listen, on a free port if the configured one is 0. */
  void listen() throws IOException {
    ClientCapacity.follow(config);
    listenOn(config.get(Directives.PORT));
    config.onChange(() -> relisten("Unable to listen on this port"), Directives.PORT);
    config.onChange(() -> relisten("Failed to bind to specified addresses."), Directives.BIND);
    logSettings();
  }

  private void listenOn(int wantedPort) throws IOException {
    port = network.listen(wantedPort);
    state.listensOn(port);
  }

  private void relisten(String refusal) throws ConfigException {
    int configured = config.get(Directives.PORT);
    try {
      listenOn(configured == 0 ? port : configured);
      LOG.info("Listening on {}", String.join(", ", network.addresses()));
    } catch (IOException e) {
      LOG.warn("{}", e.getMessage());
      throw new ConfigException(refusal, e);
    }
  }

  private void logSettings() {
    long maxmemory = config.get(Directives.MAXMEMORY);
    LOG.info(
        "Ebb {} on Java {}, with {}",
        Version.ebb(),
        Runtime.version().feature(),
        transport.name().toLowerCase(Locale.ROOT));
    LOG.info(
        "maxmemory {}, maxmemory-policy {}, expire-strategy {}, hz {}, maxclients {}",
        maxmemory == 0 ? "unlimited" : Long.toString(maxmemory),
        written(config.get(Directives.MAXMEMORY_POLICY)),
        written(config.get(Directives.EXPIRE_STRATEGY)),
        config.get(Directives.HZ),
        config.get(Directives.MAXCLIENTS));
    LOG.info("Memory ceiling {}", ceiling.describe());
    if (!config.ignoredDirectives().isEmpty()) {
      LOG.warn(
          "These directives have no effect: {}", String.join(", ", config.ignoredDirectives()));
    }
    LOG.info("Ready to accept connections on {}", String.join(", ", network.addresses()));
  }

  private static String written(Enum<?> value) {
    return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  int port() {
    return port;
  }

  void run() {
    long waitNanos = 0;
    try (SchedulerTicker ticker = new SchedulerTicker()) {
      if (Runtime.getRuntime().availableProcessors() == 1) {
        ticker.start();
      }
      while (!stopRequested && !state.isShuttingDown()) {
        network.poll(waitNanos);
        waitNanos = engine.turn();
        ticker.afterTurn(waitNanos == 0);
      }
    }
    // The replies of the last turn still have to leave.
    network.poll(0);
  }

  /** Ends {@link #run}. Any thread may call this. */
  void requestStop() {
    stopRequested = true;
    network.wakeUp();
  }

  @Override
  public void close() {
    try {
      network.close();
    } finally {
      pool.close();
      blockHelper.shutdown();
    }
  }
}
