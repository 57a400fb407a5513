package dev.ebb.cluster;

import dev.ebb.text.Words;
import java.util.BitSet;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The changes that an operator makes. The caller has checked them, and calls {@link Cluster#apply}
 * next.
 */
public final class Administration {
  private static final Logger LOG = LoggerFactory.getLogger(Administration.class);

  /** How a replica is to take over. */
  public enum Failover {
    /** Once it has all of its primary's writes. */
    WITHOUT_LOSS,
    /** By election, without its primary. */
    FORCE,
    /** Without anybody. */
    TAKEOVER
  }

  /** A node of this process. Its slots and epoch are for those who have no cluster yet. */
  public record Sibling(String id, Node.Address address, BitSet slots, long configEpoch) {}

  private final Timing timing;
  private final Topology topology;
  private final Heartbeats heartbeats;
  private final Claims claims;
  private final Election election;
  private final ManualFailover manualFailover;
  private final FailureDetector detector;

  Administration(
      Timing timing,
      Topology topology,
      Heartbeats heartbeats,
      Claims claims,
      Election election,
      ManualFailover manualFailover,
      FailureDetector detector) {
    this.timing = timing;
    this.topology = topology;
    this.heartbeats = heartbeats;
    this.claims = claims;
    this.election = election;
    this.manualFailover = manualFailover;
    this.detector = detector;
  }

  public void meet(Node.Address address) {
    heartbeats.beginHandshake(address, true);
  }

  /** Joins the nodes of this process, among which it is itself. Each is told the same. */
  public void join(List<Sibling> siblings) {
    boolean isNew = topology.nodes().size() == 1;
    for (Sibling sibling : siblings) {
      Node found = topology.find(sibling.id());
      Node node = found == null ? topology.add(sibling.id(), Node.PRIMARY) : found;
      node.isSibling = true;
      node.set(Node.NOADDR | Node.PFAIL | Node.FAIL, false);
      node.address = sibling.address();
      if (isNew) {
        sibling.slots().stream().forEach(slot -> topology.assign(slot, node));
        node.configEpoch = sibling.configEpoch();
        topology.raiseEpoch(node.configEpoch);
      }
      if (node.outbound != null) {
        node.outbound.close();
      }
      if (node != topology.myself) {
        heartbeats.connect(node);
      }
    }
    topology.promise();
  }

  public void forget(Node node) {
    topology.bannedUntil.put(node.id, timing.now() + Topology.BAN_MILLIS);
    topology.remove(node);
  }

  public void replicate(Node primary) {
    topology.makeReplica(topology.myself, primary);
    announce();
  }

  public void addSlots(BitSet slots) {
    slots.stream()
        .forEach(
            slot -> {
              topology.importing.remove(slot);
              topology.assign(slot, topology.myself);
            });
    announce();
  }

  public void deleteSlots(BitSet slots) {
    slots.stream()
        .forEach(
            slot -> {
              topology.importing.remove(slot);
              topology.assign(slot, null);
            });
  }

  public void beginMigrating(int slot, Node target) {
    topology.migrating.put(slot, target);
    topology.changed();
  }

  public void beginImporting(int slot, Node source) {
    topology.importing.put(slot, source);
    topology.changed();
  }

  public void stabilize(int slot) {
    topology.migrating.remove(slot);
    topology.importing.remove(slot);
    topology.changed();
  }

  /** Ends a slot's move. The node that has imported it takes an epoch with which its claim wins. */
  public void handOver(int slot, Node owner) {
    boolean wasMine = topology.ownerOf(slot) == topology.myself;
    topology.migrating.remove(slot);
    topology.assign(slot, owner);
    if (owner != topology.myself) {
      if (wasMine && claims.followIfEmptied(owner)) {
        announce();
      }
    } else if (topology.endImport(slot)) {
      topology.bumpEpoch();
      announce();
    } else {
      topology.promise();
    }
  }

  /**
   * Keys that a file has brought for a slot must not lie unseen: it is taken, or marked as on its
   * way in.
   */
  public void accountFor(int slot) {
    Node owner = topology.ownerOf(slot);
    if (owner == null) {
      topology.assign(slot, topology.myself);
    } else if (owner != topology.myself && !topology.isImporting(slot)) {
      LOG.warn(
          "This node has keys of slot {}, which is {}'s. redis-cli --cluster fix moves them",
          slot,
          owner);
      beginImporting(slot, owner);
    }
  }

  /** Returns whether the epoch had to rise. */
  public boolean bumpEpoch() {
    return topology.bumpEpoch();
  }

  public void setConfigEpoch(long epoch) {
    topology.myself.configEpoch = epoch;
    topology.raiseEpoch(epoch);
    topology.promise();
  }

  public void save() {
    topology.changed();
  }

  public int failureReportsOf(Node node) {
    return detector.reportersOf(node).size();
  }

  /** Whether the primary of this replica could take part in a failover. */
  public boolean reaches(Node primary) {
    return !primary.hasFailed() && primary.outbound != null && primary.outbound.isOpen();
  }

  public void failOver(Node primary, Failover way) {
    LOG.info("Manual failover user request accepted ({}).", Words.of(way));
    if (way == Failover.TAKEOVER) {
      manualFailover.end();
      topology.nodes().forEach(node -> topology.raiseEpoch(node.configEpoch));
      topology.takeNewEpoch();
      election.takeOver();
    } else {
      election.forget();
      manualFailover.begin(primary, way == Failover.FORCE);
    }
  }

  /** Leaves the cluster. A hard reset also takes a new id, and starts the epochs over. */
  public void reset(boolean isHard) {
    Node myself = topology.myself;
    manualFailover.end();
    if (myself.isReplica() || isHard) {
      myself.shardId = topology.newId();
    }
    topology.makePrimary(myself);
    topology.moveSlots(myself, null);
    topology.importing.clear();
    topology.bannedUntil.clear();
    List.copyOf(topology.nodes()).stream().filter(node -> node != myself).forEach(topology::remove);
    myself.set(Node.MIGRATE_TO, false);
    if (isHard) {
      topology.currentEpoch = 0;
      topology.lastVoteEpoch = 0;
      myself.configEpoch = 0;
      topology.rename(myself, topology.newId());
    }
    topology.promise();
  }

  private void announce() {
    topology.promise();
    heartbeats.announce(node -> true);
  }
}
