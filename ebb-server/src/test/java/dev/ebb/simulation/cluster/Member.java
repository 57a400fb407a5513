package dev.ebb.simulation.cluster;

import dev.ebb.cluster.Administration;
import dev.ebb.cluster.Cluster;
import dev.ebb.cluster.Host;
import dev.ebb.cluster.Node;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.time.Time;
import dev.ebb.testing.Agenda;
import dev.ebb.testing.Switchboard;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * The real protocol on a model of a server. Its data survives a crash, so that only the protocol
 * can lose a write. Its {@code nodes.conf} is that of the last save that has ended.
 */
final class Member implements Host {
  static final int PORT = 6379;
  private static final long NEVER = Long.MIN_VALUE;

  String ip;
  Data data = Data.EMPTY;
  String savedConf = "";
  long startedMillis;
  boolean holdsWrites;

  private final World world;
  private Cluster cluster;
  private Switchboard.Jack jack;
  private Time time;
  private Node.Address followed;
  private long syncedMillis = NEVER;

  /** Rises with a crash or another primary, to void what is on its way from the last. */
  private int syncs;

  Member(World world, String ip) {
    this.world = world;
    this.ip = ip;
  }

  void start() {
    Agenda agenda = world.agenda;
    time = new Time(agenda.clock, agenda.clock::nanos);
    jack = world.network.plug(ip, () -> cluster.bus, this::turn);
    startedMillis = agenda.now();
    cluster =
        new Cluster(
            world.newConfig(), time, world.random.split(), world.random.split(), jack, this);
    try {
      cluster.start(savedConf);
    } catch (IOException e) {
      throw new AssertionError(this + " cannot load\n" + savedConf, e);
    }
    keepTurning(cluster);
  }

  void crash() {
    world.writes.beforeCrashOf(this);
    jack.unplug(world.random.nextBoolean());
    cluster = null;
    followed = null;
    holdsWrites = false;
    syncedMillis = NEVER;
    syncs++;
  }

  private void keepTurning(Cluster life) {
    if (cluster == life) {
      replicate();
      time.tick();
      world.agenda.after(cluster.exchange(), () -> keepTurning(life));
    }
  }

  void turn() {
    time.tick();
    cluster.exchange();
  }

  private void replicate() {
    Member source = followed == null ? null : world.at(followed.ip());
    if (source != null
        && source.isUp()
        && (source.followed == null || source.syncedMillis != NEVER)
        && world.network.joins(ip, source.ip)) {
      Data sent = source.data;
      long sentMillis = world.agenda.now();
      int sync = syncs;
      world.agenda.after(
          world.network.delay(),
          () -> {
            if (sync == syncs && sentMillis > syncedMillis) {
              data = sent;
              syncedMillis = sentMillis;
            }
          });
    }
  }

  /** An operator's command. */
  void administer(Consumer<Administration> change) {
    time.tick();
    change.accept(cluster.administration);
    cluster.apply();
  }

  void cutSomeLinks() {
    jack.cutSome();
  }

  Cluster cluster() {
    return cluster;
  }

  boolean isUp() {
    return cluster != null;
  }

  boolean hasSaved() {
    return cluster.hasSaved(cluster.topology.version());
  }

  Node self() {
    return cluster.topology.myself();
  }

  /** What it knows of another that is up, or null. */
  Node viewOf(Member other) {
    return cluster.topology.find(other.self().id());
  }

  boolean owns(int slot) {
    return isUp() && self().equals(cluster.topology.ownerOf(slot));
  }

  IntStream slots() {
    return self().slotRanges().stream().flatMapToInt(run -> IntStream.rangeClosed(run[0], run[1]));
  }

  boolean follows(Member primary) {
    return followed != null && followed.ip().equals(primary.ip);
  }

  boolean takesWrites() {
    return isUp() && cluster.isOk() && !holdsWrites && followed == null;
  }

  Node.Address address() {
    return new Node.Address(ip, PORT, 0, PORT + Cluster.BUS_PORT_OFFSET);
  }

  @Override
  public Node.Address ports() {
    return new Node.Address("", PORT, 0, PORT + Cluster.BUS_PORT_OFFSET);
  }

  @Override
  public void follow(Node.Address primary) {
    if (!Objects.equals(primary, followed)) {
      if (primary == null && self().isPrimary()) {
        world.elections.promoted(this);
        world.writes.promoted(this);
      }
      followed = primary;
      syncedMillis = NEVER;
      syncs++;
    }
  }

  @Override
  public long offset() {
    return followed == null || syncedMillis != NEVER ? data.offset() : 0;
  }

  @Override
  public boolean isFit() {
    return true;
  }

  @Override
  public long primarySilenceMillis() {
    return syncedMillis == NEVER ? Long.MAX_VALUE : world.agenda.now() - syncedMillis;
  }

  @Override
  public void holdWrites(boolean held) {
    holdsWrites = held;
  }

  /** No client waits here. */
  @Override
  public void routesChanged() {}

  @Override
  public void dropSlot(int slot) {
    if (followed == null) {
      data = data.without(world.writes.keysOf(slot));
    }
  }

  /** Nobody has subscribed. */
  @Override
  public void deliver(Bytes channel, Bytes message, boolean isForShard) {}

  @Override
  public void save(String text, Consumer<Boolean> whenDone) {
    Cluster life = cluster;
    boolean lasts = world.random.nextInt(100) >= world.failingSavesPercent;
    world.agenda.after(
        1 + world.random.nextInt(world.mostSaveMillis),
        () -> {
          if (cluster == life) {
            savedConf = lasts ? text : savedConf;
            whenDone.accept(lasts);
            turn();
          }
        });
  }

  @Override
  public String toString() {
    return ip;
  }
}
