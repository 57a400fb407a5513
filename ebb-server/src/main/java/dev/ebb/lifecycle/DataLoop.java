package dev.ebb.lifecycle;

import dev.ebb.client.Client;
import dev.ebb.client.Connection;
import dev.ebb.commands.Commands;
import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.config.EmbeddedConfig;
import dev.ebb.config.OperatorDirectives;
import dev.ebb.config.PersistenceDirectives;
import dev.ebb.config.WebDirectives;
import dev.ebb.disk.Disk;
import dev.ebb.dispatch.ServerState;
import dev.ebb.dispatch.Shutdown;
import dev.ebb.eventloop.Engine;
import dev.ebb.net.HttpListener;
import dev.ebb.net.Network;
import dev.ebb.net.SocketBuffers;
import dev.ebb.net.Transport;
import dev.ebb.persistence.DataFiles;
import dev.ebb.script.Watchdog;
import dev.ebb.stats.LatencyMonitor;
import dev.ebb.store.compression.Compressor;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import dev.ebb.text.Words;
import dev.ebb.version.Version;
import dev.ebb.web.Site;
import dev.ebb.web.Visitor;
import dev.ebb.web.WebRequest;
import dev.ebb.web.WebResponse;
import dev.ebb.zstd.ZstdSource;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The life of the data thread: poll the sockets, take the engine's turn, and again. */
final class DataLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(DataLoop.class);

  /** Data that loads within this time is never seen loading, and a fault in it fails the start. */
  private static final long UNSEEN_LOAD_NANOS = 500_000_000;

  private static final long DISK_POLL_NANOS = 200_000;
  private static final long STOP_RETRY_NANOS = 5_000_000_000L;

  /** A new connection takes a turn to be accepted, and another to be read. */
  private static final int QUIET_TURNS = 3;

  private static final int MAX_CATCH_UP_TURNS = 10_000;

  /** What is asked of the server from outside. */
  enum Stop {
    /** It stays up, and tries again, for as long as the data cannot be saved. */
    WHEN_SAVED,
    IN_ANY_CASE
  }

  private final Config config;
  private final ServerEnvironment environment;
  private final Workers workers;
  private final Shards.@Nullable Member shard;
  private final Queue<Runnable> visits = new ConcurrentLinkedQueue<>();
  private final MemoryCeiling ceiling = MemoryCeiling.ofThisJvm();
  private final PagePool pool;
  private final ServerState state;
  private final Engine engine;
  final Network network;
  private final Systemd systemd;
  private final CollectorPauses collectorPauses = new CollectorPauses(this::recordPause);
  private final ClusterPlace clusterPlace;
  final Listeners listeners;
  private volatile @Nullable Stop requestedStop;
  private long nextStopNanos = System.nanoTime();
  private @Nullable HttpListener http;

  DataLoop(
      Config config, ServerEnvironment environment, Workers workers, Shards.@Nullable Member shard)
      throws IOException {
    this.shard = shard;
    this.config = config;
    this.environment = environment;
    this.workers = workers;
    pool = new PagePool(shareOf(ceiling.bytes()), TrimmedBlocks.forThisProcess(), workers.memory);
    var secrets = new SecureRandom();
    state =
        new ServerState(
            config,
            new Time(environment.clock(), environment.stopwatchNanos()),
            new SplittableRandom(secrets.nextLong()),
            secrets,
            pool,
            shareOf(ceiling.heapBytes()),
            Commands.table(),
            new Disk(workers.disk, this::wakeUp),
            this::dial,
            new Compressor.Means(new ZstdSource(), workers.disk));
    engine = new Engine(state);
    SocketBuffers buffers =
        shard == null || environment.embedded() ? SocketBuffers.COMMON : SocketBuffers.ofOwn();
    network =
        new Network(environment.transport(), buffers, config, engine.clients(), workers::named);
    listeners = new Listeners(state, network, environment.embedded());
    clusterPlace = new ClusterPlace(state, network, workers.disk);
    state.migrationTargets.secureWith(network::secure);
    engine.pollWhileBusy(this::pollBesideScript);
    systemd = environment.embedded() ? Systemd.none() : Systemd.of(config);
    state.platform =
        new ServerState.Platform(
            Words.lowerCase(environment.transport()),
            systemd.supervises() ? "systemd" : "no",
            ceiling.machineBytes());
  }

  private long shareOf(long bytes) {
    return shard == null ? bytes : bytes / shard.count();
  }

  private void recordPause(long millis) {
    visit(
        () ->
            state.latency.record(
                LatencyMonitor.Event.GC_PAUSE, TimeUnit.MILLISECONDS.toNanos(millis)));
  }

  private void watchCollector() {
    if (config.get(OperatorDirectives.LATENCY_MONITOR_THRESHOLD) > 0) {
      collectorPauses.start();
    }
  }

  private void pollBesideScript() {
    network.poll(0);
    Watchdog.Running script = state.scripts.watchdog.running();
    if (requestedStop != null && script != null && !script.host().hasWritten()) {
      state.scripts.watchdog.haltForShutdown();
    } else if (requestedStop == Stop.IN_ANY_CASE) {
      state.shutdown.cutScriptShort();
    }
  }

  /** Starts to listen, and to load the data. */
  void start() throws IOException {
    state.users.loadAtStart();
    ClientCapacity.follow(config, shareOf(ceiling.heapBytes()));
    listeners.start();
    if (shard == null || shard.number() == 0) {
      logSettings();
    }
    if (shard == null) {
      listenForHttp(new Site(visitor())::answer);
    }
    watchCollector();
    config.onChange(this::watchCollector, OperatorDirectives.LATENCY_MONITOR_THRESHOLD);
    systemd.loading();
    boolean loads = !environment.embedded() || EmbeddedConfig.asksForFiles(config);
    if (config.get(ClusterDirectives.ENABLED)) {
      clusterPlace.start(loads);
    }
    state.start(
        loads ? state.persistence.findDataFiles() : DataFiles.NONE,
        () -> {
          LOG.info("Ready to accept connections on {}", listeners.addresses());
          if (shard == null || shard.noteLoaded()) {
            systemd.ready();
          }
        });
    long startNanos = System.nanoTime();
    while (state.persistence.loading.isOn()
        && (environment.embedded() || System.nanoTime() - startNanos < UNSEEN_LOAD_NANOS)) {
      runVisit();
      LockSupport.parkNanos(Math.min(DISK_POLL_NANOS, engine.turn()));
      throwFailure();
    }
  }

  Visitor visitor() {
    return new Visitor(state, this::visit);
  }

  void listenForHttp(Function<WebRequest, WebResponse> site) throws IOException {
    int httpPort = config.get(WebDirectives.HTTP_PORT);
    if (httpPort != 0) {
      http = new HttpListener(site, workers.named("ebb-http"));
      http.listen(config.get(WebDirectives.HTTP_BIND), httpPort);
    }
  }

  private void throwFailure() throws IOException {
    IOException failure = state.shutdown.failure();
    if (failure != null) {
      throw failure;
    }
  }

  private void logSettings() {
    long maxmemory = config.get(Directives.MAXMEMORY);
    LOG.info(
        "Ebb {} on Java {}, with {}",
        Version.ebb(),
        Runtime.version().feature(),
        Words.lowerCase(environment.transport()));
    LOG.info(
        "maxmemory {}, maxmemory-policy {}, expire-strategy {}, hz {}, maxclients {}",
        maxmemory == 0 ? "unlimited" : Long.toString(maxmemory),
        Words.of(config.get(Directives.MAXMEMORY_POLICY)),
        Words.of(config.get(Directives.EXPIRE_STRATEGY)),
        config.get(Directives.HZ),
        config.get(Directives.MAXCLIENTS));
    LOG.info("Memory ceiling {}", ceiling.describe());
    if (!config.ignoredDirectives().isEmpty()) {
      LOG.warn(
          "These directives have no effect: {}", String.join(", ", config.ignoredDirectives()));
    }
  }

  ServerState state() {
    return state;
  }

  /** Has the data thread run a task between two turns. Any thread may call this. */
  void visit(Runnable task) {
    visits.add(task);
    wakeUp();
  }

  /**
   * Serves what has reached the sockets, and sends what is ready. Steady traffic cannot hold it.
   */
  void catchUp() {
    int quietTurns = 0;
    for (int turn = 0; turn < MAX_CATCH_UP_TURNS && quietTurns < QUIET_TURNS; turn++) {
      network.poll(0);
      quietTurns = state.clients.scheduledCount() == 0 ? quietTurns + 1 : 0;
      if (!state.shutdown.isStopping()) {
        engine.turn();
      }
    }
  }

  void run() throws IOException {
    long waitNanos = 0;
    try (SchedulerTicker ticker = new SchedulerTicker(workers.named("ebb-ticker"))) {
      if (Runtime.getRuntime().availableProcessors() == 1) {
        ticker.start();
      }
      while (!state.shutdown.isStopping() && !stopsOnRequest()) {
        network.poll(visits.isEmpty() ? waitNanos : 0);
        runVisit();
        shareLimit();
        waitNanos = engine.turn();
        shareLimit();
        ticker.afterTurn(state.persistence.loading.isOn() ? Long.MAX_VALUE : waitNanos);
      }
    }
    systemd.stopping();
    engine.finish();
    // The replies of the last turn still have to leave.
    network.poll(0);
    throwFailure();
  }

  private void shareLimit() {
    if (shard != null) {
      shard.shareLimit(state);
    }
  }

  private void runVisit() {
    if (!visits.isEmpty()) {
      visits.remove().run();
    }
  }

  private boolean stopsOnRequest() {
    Stop stop = requestedStop;
    if (stop == null
        || state.shutdown.isPending()
        || (stop == Stop.WHEN_SAVED && System.nanoTime() - nextStopNanos < 0)) {
      return false;
    }
    Set<Shutdown.Option> options =
        stop == Stop.IN_ANY_CASE
            ? EnumSet.of(Shutdown.Option.FORCE)
            : EnumSet.noneOf(Shutdown.Option.class);
    for (String word : config.get(PersistenceDirectives.SHUTDOWN_ON_SIGTERM)) {
      if (!word.equals("default")) {
        options.add(Shutdown.Option.valueOf(word.toUpperCase(Locale.ROOT)));
      }
    }
    state.shutdown.request(options);
    nextStopNanos = System.nanoTime() + STOP_RETRY_NANOS;
    return state.shutdown.isStopping();
  }

  /** Ends {@link #run}. Any thread may call this. */
  synchronized void requestStop(Stop stop) {
    requestedStop = requestedStop == Stop.IN_ANY_CASE ? requestedStop : stop;
    wakeUp();
  }

  private void dial(
      InetSocketAddress address,
      Function<Connection, Client> onConnection,
      Consumer<String> onFailure) {
    network.dial(address, onConnection, onFailure);
  }

  void wakeUp() {
    network.wakeUp();
  }

  @Override
  public void close() throws IOException {
    try (clusterPlace) {
      collectorPauses.close();
      if (http != null) {
        http.close();
      }
      state.closeFiles();
      network.close();
    } finally {
      pool.close();
    }
  }

  /**
   * What a server is given besides its directives.
   *
   * @param embedded whether it is a guest in an application's JVM
   * @param daemon whether that JVM may exit while it runs
   */
  record ServerEnvironment(
      InstantSource clock,
      LongSupplier stopwatchNanos,
      Transport transport,
      boolean embedded,
      boolean daemon) {}
}
