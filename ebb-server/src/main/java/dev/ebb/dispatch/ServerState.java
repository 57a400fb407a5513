package dev.ebb.dispatch;

import dev.ebb.acl.Users;
import dev.ebb.client.BlockedClients;
import dev.ebb.client.BlockingKeys;
import dev.ebb.client.Client;
import dev.ebb.client.ClientPause;
import dev.ebb.client.Clients;
import dev.ebb.client.Dialer;
import dev.ebb.client.HeapBudget;
import dev.ebb.client.Output;
import dev.ebb.client.ReplyGate;
import dev.ebb.client.Watches;
import dev.ebb.config.Config;
import dev.ebb.disk.Disk;
import dev.ebb.effect.EffectLog;
import dev.ebb.insight.Forecaster;
import dev.ebb.insight.RemovalHistory;
import dev.ebb.persistence.DataFiles;
import dev.ebb.persistence.Persistence;
import dev.ebb.pubsub.ExpiryPacer;
import dev.ebb.pubsub.KeyspaceEvents;
import dev.ebb.pubsub.PubSub;
import dev.ebb.replication.Replication;
import dev.ebb.replication.Surroundings;
import dev.ebb.rules.KeyRules;
import dev.ebb.script.ScriptException;
import dev.ebb.script.Scripts;
import dev.ebb.stats.CommandTally;
import dev.ebb.stats.SlowLog;
import dev.ebb.stats.Statistics;
import dev.ebb.store.Store;
import dev.ebb.store.budget.Claim;
import dev.ebb.store.budget.Ledger;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import dev.ebb.text.Words;
import dev.ebb.tracking.Tracking;
import java.io.IOException;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The parts of one server that commands work on. Only the data thread touches them. */
public final class ServerState {
  private static final int RUN_ID_BYTES = 20;

  /** More would make the collector's pauses felt, however large the heap. */
  private static final long MAX_TRACKING_BYTES = 64 << 20;

  private static final long MAX_SLOW_LOG_BYTES = 4 << 20;

  public final Config config;
  public final Time time;
  public final RandomGenerator random;
  public final CommandTable commands;
  public final Statistics statistics;

  /** What {@link #buffers} holds. */
  public final Meter bufferUse;

  /** Off-heap room for requests, replies and the working sets of commands. */
  public final Chunks buffers;

  public final Users users;
  public final AccessControl access = new AccessControl(this);
  public final Clients clients;
  public final Output output;
  public final PubSub pubSub;
  public final Watches watches;
  public final BlockingKeys blockingKeys;
  public final BlockedClients blockedClients;
  public final ClientPause pause;
  public final Tracking tracking;
  public final Monitors monitors;
  public final SlowLog slowLog;
  public final ExpiryPacer pacer;
  public final Store store;
  public final Refusals refusals;
  public final EffectLog effects;
  public final Scripts scripts;
  public final KeyRules rules;
  public final RemovalHistory removals;
  public final Forecaster forecaster;
  public final Persistence persistence;
  public final Replication replication;
  public final Shutdown shutdown = new Shutdown(this);
  public final Integrity integrity = new Integrity(this);

  /** Tells this run of the server from every other. */
  public final String runId;

  final HeapBudget heapBudget;
  final ReplyGate gate;
  final KeyspaceEvents events;
  final Changes changes;
  private int port;
  private boolean shuttingDown;
  private @Nullable IOException failure;

  /**
   * Puts the parts together.
   *
   * @param secrets draws what clients must not be able to foresee: the hash's key, and the ids
   * @param heapBytes the size of the Java heap, of which clients may take a quarter
   */
  public ServerState(
      Config config,
      Time time,
      RandomGenerator random,
      RandomGenerator secrets,
      PagePool pool,
      long heapBytes,
      CommandTable commands,
      Disk disk,
      Dialer dialer) {
    this.config = config;
    this.time = time;
    this.random = random;
    this.commands = commands;
    statistics = new Statistics(time.nanos(), commands.withSubcommands().size());
    Ledger ledger = new Ledger(pool);
    buffers = ledger.chunksOf(Claim.CLIENTS);
    bufferUse = buffers.meter();
    users = new Users(config, AccessControl.vocabularyOf(commands));
    clients = new Clients(config, time, buffers, users);
    gate = new ReplyGate(clients);
    output = new Output(config, time, clients, statistics, buffers, gate);
    blockedClients = new BlockedClients(clients, output, gate, time);
    heapBudget = new HeapBudget(heapBytes / 4);
    pubSub = new PubSub(output, heapBudget);
    watches = new Watches(heapBudget);
    blockingKeys = new BlockingKeys(blockedClients, heapBudget);
    long trackingBytes = Math.min(MAX_TRACKING_BYTES, heapBytes / 8);
    tracking = new Tracking(config, clients, output, heapBudget, trackingBytes);
    monitors = new Monitors(output, time);
    slowLog = new SlowLog(Math.min(MAX_SLOW_LOG_BYTES, heapBytes / 16));
    pacer = new ExpiryPacer(output, time);
    events = new KeyspaceEvents(config, pubSub, pacer, buffers);
    effects = new EffectLog(buffers);
    removals = new RemovalHistory(config, time);
    changes =
        new Changes(effects, events, watches, blockingKeys, tracking, statistics, removals, gate);
    store = new Store(ledger, time, random, secrets, changes);
    refusals = new Refusals(store.budget(), time);
    output.makeRoomWith(store.budget()::makeRoomForBuffer);
    rules = new KeyRules(config, time, store, buffers, effects, statistics, changes::appended);
    changes.obey(rules);
    forecaster = new Forecaster(store.keyspace(), time);
    pause = new ClientPause(blockedClients, store.keyspace(), time);
    scripts = new Scripts(config, time, statistics, heapBytes);
    runId = Words.randomHex(secrets, RUN_ID_BYTES);
    persistence = new Persistence(config, time, store, clients, effects, gate, disk, runId);
    keepLibrariesInSnapshots();
    replication =
        new Replication(
            new Surroundings(
                config,
                time,
                secrets,
                store,
                ledger.chunksOf(Claim.REPLICATION),
                clients,
                output,
                pause,
                pacer,
                statistics,
                effects,
                persistence,
                dialer,
                new ReplicationHost(this)));
    changes.alsoTell(replication.ownDeadlines::changed);
  }

  /** Loads the data in the turns to come. The server then runs {@code whenReady}, or else fails. */
  public void start(DataFiles files, Runnable whenReady) throws IOException {
    persistence.load(
        files,
        cause -> {
          if (cause == null) {
            replication.start();
            whenReady.run();
          } else {
            fail(cause);
          }
        });
  }

  /** Returns when no other thread touches the server's files. */
  public void closeFiles() {
    replication.close();
    persistence.close();
  }

  private void keepLibrariesInSnapshots() {
    persistence.extras.onSave(snapshot -> scripts.libraries.sources().forEach(snapshot::function));
    persistence.extras.onFunction(
        source -> {
          try {
            scripts.libraries.load(source);
          } catch (ScriptException e) {
            throw new IOException("a library of functions fails: " + e.reply(), e);
          }
        });
  }

  /** Removes every key between two turns, with the effects of FLUSHALL. */
  public void flushAll() {
    changes.flushedAll(store.keyspace());
    store.keyspace().flushAll();
    removals.clear();
  }

  /** Drops what a client has queued since MULTI, and its watches. */
  public void endTransaction(Client client) {
    client.inbox().releaseTransaction();
    watches.unwatchAll(client);
  }

  /** Ends all that the server does for a client between its commands. */
  public void detach(Client client) {
    blockedClients.unblock(client);
    endTransaction(client);
    pubSub.unsubscribeFromAll(client);
    tracking.stop(client);
    monitors.remove(client);
    replication.replicas.forget(client);
  }

  /** The error that a client's write gets now, from the disk or from the server's role. */
  @Nullable String writeRefusal() {
    return persistence.refusal() != null ? persistence.refusal() : replication.writeRefusal();
  }

  public CommandTally tallyOf(Command command) {
    return statistics.tally(command.number());
  }

  /** The TCP port that the server listens on, or 0. */
  public int port() {
    return port;
  }

  public void listensOn(int port) {
    this.port = port;
  }

  /** Has the server stop at the end of this turn, without saving. */
  public void shutDown() {
    shuttingDown = true;
  }

  /** Stops the server because it cannot go on. */
  public void fail(IOException cause) {
    failure = cause;
    shuttingDown = true;
  }

  public @Nullable IOException failure() {
    return failure;
  }

  public boolean isShuttingDown() {
    return shuttingDown;
  }
}
