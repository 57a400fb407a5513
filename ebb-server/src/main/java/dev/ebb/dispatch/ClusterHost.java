package dev.ebb.dispatch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.client.Connection;
import dev.ebb.client.KeyWaiter;
import dev.ebb.cluster.Cluster;
import dev.ebb.cluster.Host;
import dev.ebb.cluster.Node;
import dev.ebb.cluster.Wire;
import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.SecurityDirectives;
import dev.ebb.disk.Disk;
import dev.ebb.disk.FileErrors;
import dev.ebb.disk.IoQueue;
import dev.ebb.replication.PrimaryLink;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.HashSlots;
import dev.ebb.store.keyspace.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins a server to its {@link Cluster}. Outside cluster mode it has none, and does nothing. */
public final class ClusterHost implements Host {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterHost.class);

  public final SlotDropper dropper;
  final Router router;

  private final ServerState server;
  private final IoQueue saves;
  private @Nullable Cluster cluster;
  private @Nullable Path file;
  private int busPort;
  private boolean hasSaveFailed;
  private boolean dropsKeys;

  ClusterHost(ServerState server, Disk disk) {
    this.server = server;
    this.saves = new IoQueue(disk);
    this.dropper = new SlotDropper(server);
    this.router = new Router(server);
  }

  /** Runs before the data is loaded. Without a file, the node forgets its cluster when it stops. */
  public Cluster start(
      Wire.Dialer dialer, int busPort, @Nullable Path file, RandomGenerator secrets)
      throws IOException {
    this.busPort = busPort;
    this.file = file;
    Cluster started =
        new Cluster(
            server.config,
            server.time,
            new SplittableRandom(secrets.nextLong()),
            secrets,
            dialer,
            this);
    cluster = started;
    try {
      started.start(
          file != null && Files.exists(file)
              ? Files.readString(file, ISO_8859_1).replaceFirst("^\u00ef\u00bb\u00bf", "")
              : "");
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + FileErrors.reason(e), e);
    }
    saves.finish();
    if (hasSaveFailed) {
      throw new IOException("cannot write " + file);
    }
    return started;
  }

  /** Null outside cluster mode. */
  public @Nullable Cluster cluster() {
    return cluster;
  }

  public boolean isEnabled() {
    return cluster != null;
  }

  public Cluster required() {
    if (cluster == null) {
      throw Errors.of("This instance has cluster support disabled");
    }
    return cluster;
  }

  /** Runs when a file has been loaded. */
  void accountForKeys() {
    if (cluster != null && cluster.topology.myself().isPrimary()) {
      Database database = server.store.keyspace().database(0);
      IntStream.range(0, HashSlots.COUNT)
          .filter(slot -> database.sizeOfSlot(slot) > 0)
          .forEach(cluster.administration::accountFor);
    }
  }

  /** For a replica that leaves its cluster: its keys go when it takes its next role. */
  public void dropKeysWithRole() {
    dropsKeys = true;
  }

  boolean keeps(int slot) {
    return cluster != null && cluster.topology.keeps(slot);
  }

  /** Runs between two commands, and returns the nanoseconds until it is next due. */
  public long exchange() {
    if (cluster == null) {
      return Long.MAX_VALUE;
    }
    saves.advance();
    long millis = cluster.exchange();
    return saves.advance() ? 0 : TimeUnit.MILLISECONDS.toNanos(millis);
  }

  /** Returns when the last changes are saved. */
  void close() {
    if (cluster != null) {
      saves.finish();
      cluster.saveIfChanged();
      saves.finish();
    }
  }

  /** The address at which a client reaches a node. The nodes of one process share all of theirs. */
  public static String ipOf(Node node, Connection connection) {
    String ip = node.address().ip();
    boolean isLocal = ip.equals("::1") || ip.startsWith("127.");
    return node.isSibling() && isLocal && !connection.isLoopback()
        ? connection.localAddress().replaceFirst("^\\[?(.*?)]?:\\d+$", "$1")
        : ip;
  }

  /** How a client is told of a node; null if it is to use the host that it has. */
  public @Nullable String endpointOf(Node node, Connection connection) {
    return switch (server.config.get(ClusterDirectives.PREFERRED_ENDPOINT_TYPE)) {
      case "ip" -> ipOf(node, connection);
      case "hostname" -> node.hostname().isEmpty() ? "?" : node.hostname();
      default -> null;
    };
  }

  @Override
  public Node.Address ports() {
    return new Node.Address(
        "", server.port(), server.config.get(SecurityDirectives.TLS_PORT), busPort);
  }

  @Override
  public void follow(Node.@Nullable Address primary) {
    boolean tls = server.config.get(SecurityDirectives.TLS_REPLICATION);
    var address =
        primary == null ? null : new PrimaryLink.Address(primary.ip(), primary.portFor(tls));
    if (!Objects.equals(address, server.replication.chosenPrimary())) {
      if (address != null) {
        dropper.cancel();
      }
      server.replication.divergence.tryAgain();
      server.replication.choosePrimary(address);
      server.replication.takeChosenRole();
    }
    if (dropsKeys) {
      dropsKeys = false;
      server.flushAll();
      server.committer.commit();
    }
  }

  @Override
  public long offset() {
    return server.replication.link() == null
            || (isFit() && primarySilenceMillis() != Long.MAX_VALUE)
        ? server.replication.offset()
        : 0;
  }

  @Override
  public boolean isFit() {
    return !server.persistence.loading.isOn()
        && !server.replication.divergence.hasDiverged()
        && !server.integrity.isDamaged();
  }

  @Override
  public long primarySilenceMillis() {
    PrimaryLink link = server.replication.link();
    long seconds = link == null ? -1 : link.staleSeconds();
    return seconds < 0 ? Long.MAX_VALUE : TimeUnit.SECONDS.toMillis(seconds);
  }

  @Override
  public void holdWrites(boolean held) {
    if (held) {
      server.pause.holdWrites();
    } else {
      server.pause.releaseWrites();
    }
  }

  @Override
  public void routesChanged() {
    Cluster joined = required();
    for (KeyWaiter waiter : server.blockingKeys.waiters()) {
      String redirection = router.redirectionOf(joined, waiter);
      if (redirection != null) {
        server.blockedClients.interrupt(waiter.client(), redirection);
      }
    }
    Node leader = joined.topology.myself().shardLeader();
    dropper.spare(slot -> joined.topology.ownerOf(slot) == leader);
    server.pubSub.endShardChannels(
        channel -> joined.topology.ownerOf(HashSlots.of(Bytes.ofLatin1(channel))) != leader);
  }

  @Override
  public void dropSlot(int slot) {
    dropper.add(slot);
  }

  @Override
  public void deliver(Bytes channel, Bytes message, boolean isForShard) {
    if (isForShard) {
      server.pubSub.publishToShard(channel, message);
    } else {
      server.pubSub.publish(channel, message);
    }
  }

  @Override
  public void save(String text, Consumer<Boolean> whenDone) {
    Path target = file;
    if (target == null) {
      whenDone.accept(true);
      return;
    }
    saves.add(
        () -> replace(target, text),
        failure -> {
          if (failure != null && !hasSaveFailed) {
            LOG.error(
                "Cannot save {}: {}. Until that works, this node casts no vote and makes no claim",
                target,
                FileErrors.reason(failure));
          }
          hasSaveFailed = failure != null;
          whenDone.accept(failure == null);
        });
  }

  private void replace(Path target, String text) throws IOException {
    Disk disk = server.persistence.disk;
    Path temporary = target.resolveSibling(target.getFileName() + ".tmp");
    disk.writeWhole(temporary, text.getBytes(ISO_8859_1));
    disk.rename(temporary, target);
    disk.syncName(target);
  }
}
