package dev.ebb.cluster;

import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Config;
import dev.ebb.config.Directive;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.time.Time;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This node's life in its cluster. Between two commands it takes in the packets that have arrived,
 * does what is due, and has the server follow the {@link Topology}.
 */
public final class Cluster {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

  public static final int BUS_PORT_OFFSET = 10_000;

  private static final long TICK_MILLIS = 100;
  private static final long SAVE_RETRY_MILLIS = 1_000;

  public final Topology topology;
  public final Bus bus;
  public final NodesFile nodesFile;
  public final Administration administration;

  private final Config config;
  private final Timing timing;
  private final Host host;
  private final Health health;
  private final Sender sender;
  private final Heartbeats heartbeats;
  private final FailureDetector detector;
  private final Claims claims;
  private final Gossip gossip;
  private final Election election;
  private final Voter voter;
  private final ManualFailover manualFailover;
  private final ReplicaMigration migration;

  private boolean isStarted;
  private long nextTickMillis;
  private long appliedVersion;
  private long savedVersion;
  private long failedVersion;
  private long awaitedVersion;
  private long lastSaveMillis;
  private long nextSaveMillis;
  private boolean isSaving;
  private String announcedIp = "";
  private @Nullable Node followed;

  /** {@code secrets} draws the ids. */
  public Cluster(
      Config config,
      Time time,
      RandomGenerator random,
      RandomGenerator secrets,
      Wire.Dialer dialer,
      Host host) {
    this.config = config;
    this.host = host;
    timing = new Timing(time, config);
    topology = new Topology(timing, secrets);
    bus = new Bus(config, timing, topology, dialer);
    nodesFile = new NodesFile(config, timing, topology);
    health = new Health(config, timing, topology);
    sender = new Sender(config, topology, bus, health, host);
    heartbeats = new Heartbeats(config, timing, topology, bus, sender, random);
    detector = new FailureDetector(timing, topology, sender, heartbeats);
    claims = new Claims(config, topology, sender, host);
    gossip = new Gossip(config, timing, topology, heartbeats, detector, claims);
    election = new Election(config, timing, topology, sender, heartbeats, host, random);
    voter = new Voter(timing, topology, sender);
    manualFailover = new ManualFailover(timing, topology, sender, heartbeats, host);
    migration = new ReplicaMigration(config, timing, topology);
    administration =
        new Administration(
            timing, topology, heartbeats, claims, election, manualFailover, detector);
    config.onChange(bus::closeAll, ClusterDirectives.TLS);
  }

  /** Takes up where {@code nodes.conf} left off, or with an empty text begins alone. */
  public void start(String saved) throws IOException {
    nodesFile.read(saved);
    LOG.info(
        saved.isBlank()
            ? "No cluster configuration found, I'm {}"
            : "Node configuration loaded, I'm {}",
        topology.myself.id);
    isStarted = true;
    describeMyself();
    topology.promise();
    apply();
  }

  /** Whether this node serves keys. */
  public boolean isOk() {
    return health.isOk();
  }

  /** Runs between two commands, and returns the milliseconds until it is next due. */
  public long exchange() {
    if (!isStarted) {
      return TICK_MILLIS;
    }
    if (bus.hasArrivals()) {
      bus.deliver(this::greet, this::receive);
    }
    long now = timing.now();
    if (now >= nextTickMillis) {
      nextTickMillis = now + TICK_MILLIS;
      tick();
    }
    election.advance(manualFailover.isWanted(), manualFailover.isReady());
    apply();
    return nextTickMillis - now;
  }

  private void greet(Link link) {
    if (link.node != null && link.isOpen()) {
      heartbeats.ping(link.node);
    }
  }

  private void receive(Link link, Packet packet) {
    Packet.Header header = packet.header();
    Node known = topology.find(header.sender());
    if (known != null && known != topology.myself) {
      adopt(link, known);
      known.heardMillis = timing.now();
      known.offset = header.offset();
      topology.raiseEpoch(header.currentEpoch());
      manualFailover.hear(known, header);
    }
    if (packet.body() instanceof Packet.Heartbeat heartbeat) {
      gossip.hear(link, packet.type(), header, heartbeat, known);
    } else if (known != null && known != topology.myself) {
      obey(known, packet);
    }
  }

  /** A node has one link to this one, so a new one shows that the last is dead. */
  private static void adopt(Link link, Node node) {
    if (link.node == null && link.isOpen()) {
      if (node.inbound != null) {
        node.inbound.close();
      }
      link.node = node;
      node.inbound = link;
    }
  }

  private void obey(Node member, Packet packet) {
    if (packet.body() instanceof Packet.Message message) {
      host.deliver(message.channel(), message.message(), packet.type() == Packet.Type.PUBLISHSHARD);
    } else if (packet.body() instanceof Packet.Update update) {
      claims.hear(update);
    } else if (packet.body() instanceof Packet.Failure failure) {
      Optional.ofNullable(topology.find(failure.id()))
          .ifPresent(node -> detector.heardOfFailure(member, node));
    } else if (packet.type() == Packet.Type.AUTH_REQ) {
      voter.consider(member, packet.header());
    } else if (packet.type() == Packet.Type.AUTH_ACK) {
      election.countVote(member, packet.header().currentEpoch());
    } else if (packet.type() == Packet.Type.MFSTART) {
      manualFailover.yieldTo(member);
    }
  }

  private void tick() {
    describeMyself();
    heartbeats.tick();
    bus.closeSilent();
    detector.tick();
    manualFailover.tick();
    migration.tick(health.isOk());
    if (health.review()) {
      host.routesChanged();
    }
  }

  /** Follows the directives that say how this node is to be reached. */
  public void describeMyself() {
    Node myself = topology.myself;
    Node.Address ports = host.ports();
    String ip = config.get(ClusterDirectives.ANNOUNCE_IP);
    var address =
        new Node.Address(
            ip.isEmpty() && announcedIp.isEmpty() ? myself.address.ip() : ip,
            announced(ClusterDirectives.ANNOUNCE_PORT, ports.port()),
            announced(ClusterDirectives.ANNOUNCE_TLS_PORT, ports.tlsPort()),
            announced(ClusterDirectives.ANNOUNCE_BUS_PORT, ports.busPort()));
    announcedIp = ip;
    List<Object> before = List.of(myself.address, myself.hostname, myself.humanName, myself.flags);
    myself.address = address;
    myself.hostname = config.get(ClusterDirectives.ANNOUNCE_HOSTNAME);
    myself.humanName = config.get(ClusterDirectives.ANNOUNCE_HUMAN_NODENAME);
    myself.set(Node.NOFAILOVER, config.get(ClusterDirectives.REPLICA_NO_FAILOVER));
    myself.offset = host.offset();
    if (!before.equals(List.of(myself.address, myself.hostname, myself.humanName, myself.flags))) {
      topology.changed();
      topology.nodes().stream().filter(node -> node.outbound != null).forEach(heartbeats::ping);
    }
  }

  private int announced(Directive<Integer> directive, int port) {
    return config.get(directive) == 0 ? port : config.get(directive);
  }

  /** Has the server and {@code nodes.conf} follow the topology. */
  public void apply() {
    if (appliedVersion != topology.version()) {
      appliedVersion = topology.version();
      health.review();
      host.routesChanged();
      followPrimary();
      manualFailover.review();
    }
    if (savedVersion != appliedVersion && timing.now() >= nextSaveMillis) {
      // A resharding makes hundreds of changes a second, so those that nobody awaits share a save.
      if (savedVersion < Math.max(awaitedVersion, topology.promisedVersion())
          || timing.since(lastSaveMillis) >= TICK_MILLIS) {
        saveIfChanged();
      }
    }
  }

  /** Has the topology saved without delay, and returns its version. */
  public long hurrySave() {
    awaitedVersion = topology.version();
    return awaitedVersion;
  }

  /** A primary whose address has become unknown is followed where it last was. */
  private void followPrimary() {
    Node primary = topology.myself.primary;
    if (primary == null || primary != followed || !primary.has(Node.NOADDR)) {
      followed = primary;
      host.follow(primary == null ? null : primary.address);
    }
  }

  /** Starts a save, unless one is under way. */
  public void saveIfChanged() {
    long version = topology.version();
    if (isSaving || version == savedVersion) {
      return;
    }
    isSaving = true;
    lastSaveMillis = timing.now();
    host.save(
        nodesFile.write(),
        hasLasted -> {
          isSaving = false;
          if (hasLasted) {
            savedVersion = version;
            bus.release(version);
          } else {
            failedVersion = version;
            nextSaveMillis = timing.now() + SAVE_RETRY_MILLIS;
          }
        });
  }

  /** Whether a save of this version of the topology, or of a later one, has ended. */
  public boolean hasTriedToSave(long version) {
    return Math.max(savedVersion, failedVersion) >= version;
  }

  public boolean hasSaved(long version) {
    return savedVersion >= version;
  }

  /** Sends a message to the subscribers on all other nodes, or on those of this shard. */
  public void publish(Bytes channel, Bytes message, boolean isForShard) {
    Node leader = topology.myself.shardLeader();
    if (topology.nodes().size() > 1) {
      sender.broadcast(
          sender.packetOf(
              isForShard ? Packet.Type.PUBLISHSHARD : Packet.Type.PUBLISH,
              new Packet.Message(channel, message),
              false),
          node -> !isForShard || node.shardLeader() == leader);
    }
  }
}
