package dev.ebb.cluster;

import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Config;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Settles who owns each slot, and who follows whom, from what the nodes claim: the higher epoch
 * wins.
 */
final class Claims {
  private static final Logger LOG = LoggerFactory.getLogger(Claims.class);

  private final Config config;
  private final Topology topology;
  private final Sender sender;
  private final Host host;

  Claims(Config config, Topology topology, Sender sender, Host host) {
    this.config = config;
    this.topology = topology;
    this.sender = sender;
    this.host = host;
  }

  /** Takes in what a heartbeat says of its sender's role and slots. */
  void hear(Node node, Packet.Header header) {
    if (header.primary() == null) {
      hearPrimary(node, header);
    } else {
      hearReplica(node, topology.find(header.primary()), header.configEpoch());
    }
    // A replica that has missed only its primary's last epoch would get no vote.
    if (!header.slots().equals(node.shardLeader().slots)
        || header.configEpoch() < node.shardLeader().configEpoch) {
      correct(node, header);
    }
    leaveReplicaOfReplica();
  }

  private void hearPrimary(Node node, Packet.Header header) {
    if (!node.isPrimary()) {
      node.configEpoch = header.configEpoch();
    }
    topology.makePrimary(node);
    // Two links carry a node's packets, so an old one can come after a newer.
    if (header.configEpoch() >= node.configEpoch) {
      claim(node, header.configEpoch(), header.slots());
    }
    Node myself = topology.myself;
    if (myself.isPrimary()
        && myself.configEpoch == header.configEpoch()
        && myself.id.compareTo(node.id) < 0) {
      topology.takeNewEpoch();
      LOG.info("Node {} has the same config epoch, so this one takes {}", node, myself.configEpoch);
    }
  }

  private void hearReplica(Node node, @Nullable Node primary, long epoch) {
    if (node.isVoter() && primary != null && primary.shardId.equals(node.shardId)) {
      if (epoch < node.configEpoch || primary == topology.myself) {
        return;
      }
      // Its word can come before that of the replica that has taken over. Its slots must not lie
      // idle.
      topology.makePrimary(primary);
      claim(primary, epoch, node.slots);
    }
    topology.makeReplica(node, primary);
  }

  /** Tells a node that some of its claim has gone to a higher epoch. */
  private void correct(Node node, Packet.Header header) {
    header.slots().stream()
        .mapToObj(topology::ownerOf)
        .filter(owner -> owner != null && owner != node && owner.configEpoch > header.configEpoch())
        .findFirst()
        .ifPresent(
            owner ->
                sender.send(
                    node.outbound,
                    Packet.Type.UPDATE,
                    new Packet.Update(owner.id, owner.configEpoch, owner.slots)));
  }

  void hear(Packet.Update update) {
    Node node = topology.find(update.id());
    if (node != null && node != topology.myself && update.configEpoch() > node.configEpoch) {
      topology.makePrimary(node);
      claim(node, update.configEpoch(), update.slots());
    }
  }

  private void claim(Node claimant, long epoch, BitSet claimed) {
    if (epoch > claimant.configEpoch) {
      claimant.configEpoch = epoch;
      topology.changed();
    }
    if (topology.disowned.isEmpty() && claimed.equals(claimant.slots)) {
      return;
    }
    topology.outbidSource(claimant, epoch, claimed);
    BitSet gained = (BitSet) claimed.clone();
    gained.andNot(claimant.slots);
    BitSet unclaimed = (BitSet) claimant.slots.clone();
    unclaimed.andNot(claimed);
    topology.disowned.andNot(claimant.slots);
    topology.disowned.or(unclaimed);

    Node leader = topology.myself.shardLeader();
    BitSet lost = new BitSet();
    for (int slot = gained.nextSetBit(0); slot >= 0; slot = gained.nextSetBit(slot + 1)) {
      Node owner = topology.ownerOf(slot);
      // Only the operator ends an import.
      if (!topology.isImporting(slot)
          && (owner == null || owner.configEpoch < epoch || topology.disowned.get(slot))) {
        lost.set(slot, owner == leader);
        topology.assign(slot, claimant);
      }
    }
    if (!lost.isEmpty() && !followIfEmptied(claimant)) {
      lost.stream().forEach(host::dropSlot);
    }
  }

  /**
   * A shard that has lost its last slot joins the node that has taken it. Returns whether it did.
   */
  boolean followIfEmptied(Node heir) {
    Node myself = topology.myself;
    boolean follows =
        myself.shardLeader().slotCount == 0
            && !myself.isSibling
            && (heir.shardId.equals(myself.shardId)
                || config.get(ClusterDirectives.ALLOW_REPLICA_MIGRATION));
    if (follows) {
      LOG.info("Configuration change detected. Reconfiguring myself as a replica of {}", heir);
      topology.makeReplica(myself, heir);
    }
    return follows;
  }

  private void leaveReplicaOfReplica() {
    Node myself = topology.myself;
    Node top = myself.primary == null ? null : myself.primary.primary;
    if (top != null && top != myself && top.isPrimary()) {
      LOG.info("I'm a sub-replica! Reconfiguring myself as a replica of grandmaster {}", top);
      topology.makeReplica(myself, top);
    }
  }
}
