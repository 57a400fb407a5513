package dev.ebb.dispatch;

import dev.ebb.acl.Users;
import dev.ebb.change.ChangeSet;
import dev.ebb.change.EffectLog;
import dev.ebb.client.BlockedClients;
import dev.ebb.client.BlockingKeys;
import dev.ebb.client.Client;
import dev.ebb.client.ClientPause;
import dev.ebb.client.Clients;
import dev.ebb.client.Dialer;
import dev.ebb.client.HeapBudget;
import dev.ebb.client.Leases;
import dev.ebb.client.Output;
import dev.ebb.client.ReplyGate;
import dev.ebb.client.Watches;
import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.config.KeyDirectives;
import dev.ebb.config.OperatorDirectives;
import dev.ebb.disk.Disk;
import dev.ebb.insight.Forecaster;
import dev.ebb.insight.KeyTraffic;
import dev.ebb.insight.RemovalHistory;
import dev.ebb.migration.Targets;
import dev.ebb.persistence.DataFiles;
import dev.ebb.persistence.Persistence;
import dev.ebb.pubsub.ExpiryPacer;
import dev.ebb.pubsub.KeyspaceEvents;
import dev.ebb.pubsub.PubSub;
import dev.ebb.replication.OwnDeadlines;
import dev.ebb.replication.Replication;
import dev.ebb.rules.FeedQueue;
import dev.ebb.rules.Feeds;
import dev.ebb.rules.GroupSettings;
import dev.ebb.rules.KeyRules;
import dev.ebb.rules.Refreshes;
import dev.ebb.rules.RuleBook;
import dev.ebb.script.ScriptException;
import dev.ebb.script.Scripts;
import dev.ebb.stats.CommandTally;
import dev.ebb.stats.HotKeys;
import dev.ebb.stats.LatencyMonitor;
import dev.ebb.stats.SlowLog;
import dev.ebb.stats.Statistics;
import dev.ebb.store.Store;
import dev.ebb.store.budget.Claim;
import dev.ebb.store.budget.Ledger;
import dev.ebb.store.bytes.KeyHasher;
import dev.ebb.store.bytes.KeyedHash;
import dev.ebb.store.compression.Compressor;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import dev.ebb.text.Words;
import dev.ebb.tracking.Tracking;
import java.io.IOException;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * Puts the parts of one server together, for the dispatcher, the event loop and the reports. Only
 * the data thread touches them. Commands get theirs through {@link Call} and {@link Parts}.
 */
public final class ServerState {
  private static final int RUN_ID_BYTES = 20;

  /** More would make the collector's pauses felt, however large the heap. */
  private static final long MAX_TRACKING_BYTES = 64 << 20;

  private static final long MAX_SLOW_LOG_BYTES = 4 << 20;

  public final Config config;
  public final Time time;

  /** The commands by the names that clients know, which {@code rename-command} may have changed. */
  public final CommandTable commands;

  public final Statistics statistics;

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
  public final Leases leases;
  public final ClientPause pause;
  public final Tracking tracking;
  public final SlowLog slowLog;
  public final LatencyMonitor latency;
  public final HotKeys hotKeys;
  public final KeyTraffic keyTraffic;
  public final ExpiryPacer pacer;
  public final Store store;
  public final EffectLog effects;
  public final Scripts scripts;
  public final RuleBook ruleBook;
  public final ClientCleanup cleanup;
  public final RemovalHistory removals;
  public final Forecaster forecaster;
  public final Persistence persistence;
  public final Replication replication;
  public final ClusterHost clusterHost;
  public final Targets migrationTargets;
  public final Shutdown shutdown = new Shutdown(this);
  public final Integrity integrity = new Integrity(this);
  public final Unlinker unlinker = new Unlinker(this);
  public final InjectedErrors injectedErrors;

  /** Tells this run of the server from every other. */
  public final String runId;

  final HeapBudget heapBudget;
  final ReplyGate gate;
  final KeyspaceEvents events;
  final Monitors monitors;
  final Refusals refusals;
  final ChangeSet changes;
  final KeyRules rules;
  final Refreshes refreshes;
  final Committer committer;
  final Parts parts;

  /** For a log, which may have a command under the name that it was given or under its own. */
  final CommandTable loggedCommands;

  /** Set by whoever runs the server. */
  public Platform platform = new Platform("none", "no", 0);

  /**
   * What a server runs on, for INFO.
   *
   * @param supervisor {@code systemd} or {@code no}
   */
  public record Platform(String transport, String supervisor, long machineBytes) {}

  private int port;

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
      Dialer dialer,
      Compressor.Means compression)
      throws IOException {
    this.config = config;
    this.time = time;
    this.commands = commands.renamed(config.get(OperatorDirectives.RENAME_COMMAND));
    loggedCommands = commands.withAliasesFrom(this.commands);
    injectedErrors = new InjectedErrors(loggedCommands);
    statistics = new Statistics(time.nanos(), commands.withSubcommands().size());
    Ledger ledger = new Ledger(pool);
    buffers = ledger.chunksOf(Claim.CLIENTS);
    users = new Users(config, AccessControl.vocabularyOf(commands));
    clients = new Clients(config, time, buffers, users);
    gate = new ReplyGate(clients);
    output = new Output(config, time, clients, statistics, buffers, gate);
    blockedClients = new BlockedClients(clients, output, gate, time);
    heapBudget = new HeapBudget(heapBytes / 4);
    pubSub = new PubSub(output, heapBudget);
    blockingKeys = new BlockingKeys(blockedClients, heapBudget);
    leases = new Leases(blockedClients, blockingKeys, heapBudget, time);
    long trackingBytes = Math.min(MAX_TRACKING_BYTES, heapBytes / 8);
    tracking = new Tracking(config, clients, output, heapBudget, trackingBytes);
    monitors = new Monitors(output, time);
    slowLog = new SlowLog(Math.min(MAX_SLOW_LOG_BYTES, heapBytes / 16));
    latency = new LatencyMonitor(config, time);
    hotKeys = new HotKeys(time, random);
    keyTraffic = new KeyTraffic(time, random);
    pacer = new ExpiryPacer(output, time);
    events = new KeyspaceEvents(config, pubSub, pacer, buffers);
    effects = new EffectLog();
    changes = new ChangeSet(buffers, effects);
    removals = new RemovalHistory(config, time);
    ruleBook = new RuleBook(config);
    var feedQueue = new FeedQueue(ruleBook, statistics, buffers);
    var recorder = new RemovalRecorder(changes, feedQueue, events, removals, statistics, output);
    var hasher = new KeyHasher(new KeyedHash(secrets), config.get(ClusterDirectives.ENABLED));
    var keyspace = new Keyspace(pool, time, random, hasher, recorder);
    clusterHost = new ClusterHost(this, disk);
    migrationTargets = new Targets(config, time);

    rules = new KeyRules(config, ruleBook, keyspace, time, this::noteDeadlineByRule);
    refreshes = new Refreshes(ruleBook, time);
    GroupSettings.follow(config, ruleBook, keyspace.groups());
    var feeds =
        new Feeds(
            config,
            ruleBook,
            feedQueue,
            keyspace,
            ledger,
            time,
            statistics,
            gate,
            clusterHost::keeps);
    var ownDeadlines = new OwnDeadlines(keyspace, time);
    watches = new Watches(keyspace, heapBudget);
    committer =
        new Committer(
            changes,
            rules,
            feeds,
            effects,
            ownDeadlines,
            refreshes,
            leases,
            unlinker,
            clusterHost.dropper,
            watches,
            tracking,
            events,
            blockingKeys);
    changes.recordWhile(committer::hasReaders);
    store = new Store(ledger, time, random, keyspace, committer::commit, compression);
    exemptFromCompression();
    config.onChange(this::exemptFromCompression, KeyDirectives.KEY_RULE);

    refusals = new Refusals(store.budget(), time);
    output.makeRoomWith(store.budget()::makeRoomForBuffer);
    forecaster = new Forecaster(time);
    pause = new ClientPause(blockedClients, keyspace, time);
    scripts = new Scripts(config, time, statistics, heapBytes);
    runId = Words.randomHex(secrets, RUN_ID_BYTES);
    persistence = new Persistence(config, time, store, clients, effects, gate, disk, runId);
    keepLibrariesInSnapshots();
    replication =
        new Replication(
            config,
            time,
            secrets,
            store,
            clients,
            output,
            pacer,
            dialer,
            pause,
            statistics,
            effects,
            persistence,
            new ReplicationHost(this),
            ownDeadlines);
    cleanup =
        new ClientCleanup(blockedClients, watches, leases, pubSub, tracking, monitors, replication);
    parts =
        new Parts(
            this,
            config,
            time,
            this.commands,
            latency,
            hotKeys,
            new Reloads(this),
            statistics,
            users,
            access,
            clients,
            output,
            pubSub,
            watches,
            blockedClients,
            pause,
            tracking,
            monitors,
            slowLog,
            store,
            effects,
            changes,
            committer,
            scripts,
            ruleBook,
            removals,
            forecaster,
            persistence,
            replication,
            shutdown,
            leases,
            unlinker,
            clusterHost);
  }

  /** Loads the data in the turns to come. The server then runs {@code whenReady}, or else fails. */
  public void start(DataFiles files, Runnable whenReady) throws IOException {
    persistence.load(
        files,
        cause -> {
          if (cause == null) {
            committer.invalidateAllKeys();
            clusterHost.accountForKeys();
            replication.start();
            whenReady.run();
          } else {
            shutdown.fail(cause);
          }
        });
  }

  /** Returns when no other thread touches the server's files. */
  public void closeFiles() {
    clusterHost.close();
    migrationTargets.close();
    replication.close();
    persistence.close();
    store.compressor().close();
  }

  private void noteDeadlineByRule(Entry entry) {
    store.curve().noteWrite(entry);
  }

  private void exemptFromCompression() {
    store
        .compressor()
        .exempt(ruleBook.forbidsAnyCompression() ? ruleBook::forbidsCompressing : key -> false);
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

  public CommandTable commandsOf(Client client) {
    return client.session().isReplayed() ? loggedCommands : commands;
  }

  /** Drops all keys and functions, and logs nothing: a load is to follow. */
  void discardData() {
    unlinker.abandonAll();
    store.keyspace().flushAll();
    committer.invalidateAllKeys();
    removals.clear();
    scripts.libraries.clear();
  }

  /** Removes every key between two turns, with the effects of FLUSHALL. */
  public void flushAll() {
    store.keyspace().flushAll();
    changes.effects().beginWithPrevious(0).add("FLUSHALL");
    committer.invalidateAllKeys();
    removals.clear();
  }

  /** The error that a client's write gets now, from the disk or from the server's role. */
  @Nullable String writeRefusal() {
    return persistence.refusal() != null ? persistence.refusal() : replication.writeRefusal();
  }

  /** Whether only connections from this machine are taken, since no password is set. */
  public boolean isProtected() {
    return config.get(Directives.PROTECTED_MODE) && users.defaultUser().rules().needsNoPassword();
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
}
