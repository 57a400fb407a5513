package dev.ebb.dispatch;

import dev.ebb.client.Client;
import dev.ebb.client.KeyWaiter;
import dev.ebb.client.Transaction;
import dev.ebb.cluster.Cluster;
import dev.ebb.cluster.Node;
import dev.ebb.cluster.Topology;
import dev.ebb.config.ClusterDirectives;
import dev.ebb.resp.Request;
import dev.ebb.store.bytes.HashSlots;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Keyspace;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether a cluster's node serves a request, and if not where the client is sent. */
final class Router {
  static final int NO_SLOT = -1;

  /** Why a request is not served here, with the words for a client and for a script. */
  private enum Detour {
    CROSSSLOT(
        "CROSSSLOT Keys in request don't hash to the same slot",
        "Command '%s' in script attempted to access keys that don't hash to the same slot"),
    UNSERVED("CLUSTERDOWN Hash slot not served", "Script attempted to access a slot not served"),
    DOWN(
        "CLUSTERDOWN The cluster is down",
        "Script attempted to execute a command while the cluster is down"),
    DOWN_FOR_WRITES(
        "CLUSTERDOWN The cluster is down and only accepts read commands",
        "Script attempted to execute a write command while the cluster is down and readonly"),
    TRYAGAIN(
        "TRYAGAIN Multiple keys request during rehashing of slot",
        "Unable to execute command '%s' in script because undeclared keys were accessed during rehashing of the slot"),
    ASK("ASK", "Script attempted to access a non local key in a cluster node"),
    MOVED("MOVED", "Script attempted to access a non local key in a cluster node");

    final String toClient;
    final String toScript;

    Detour(String toClient, String toScript) {
      this.toClient = toClient;
      this.toScript = toScript;
    }
  }

  private final ServerState server;
  private @Nullable Entry entry;

  // What the request, or the whole transaction, names.
  private int slot;
  private boolean crossesSlots;
  private boolean writes;
  private boolean namesKeys;
  private boolean namesSeveral;
  private int present;
  private int missing;
  private long firstHash;

  Router(ServerState server) {
    this.server = server;
  }

  /** Returns if this node serves the request. Otherwise it throws the redirection. */
  void check(Cluster cluster, Client client, Command command, Request request) {
    if (!hasOneKeyThatIsHere(cluster, command, request)) {
      Detour detour = detourOf(cluster, client, command, request);
      if (detour != null) {
        throw new Redirection(wordsOf(cluster, detour, client));
      }
    }
  }

  /** Most requests are settled by this, without a survey. */
  private static boolean hasOneKeyThatIsHere(Cluster cluster, Command command, Request request) {
    long hash =
        command.onlyKey() == 0 ? Request.UNKNOWN_HASH : request.knownHash(command.onlyKey());
    return hash != Request.UNKNOWN_HASH && isSettledHere(cluster, HashSlots.inHash(hash));
  }

  private static boolean isSettledHere(Cluster cluster, int slot) {
    return cluster.topology.keeps(slot) && cluster.isOk();
  }

  /** A script has passed {@link #check} as a read. This follows if it declares that it writes. */
  void checkWritingScript(Cluster cluster, Client client, Command command, Request request) {
    if (cluster.isOk() && cluster.topology.myself().isPrimary()) {
      return;
    }
    survey(client, command, request, false);
    if (slot != NO_SLOT) {
      throw new Redirection(
          wordsOf(cluster, cluster.isOk() ? Detour.MOVED : Detour.DOWN_FOR_WRITES, client));
    }
  }

  /** Like {@link #check}, for a command of a script. Returns its slot, or {@link #NO_SLOT}. */
  int checkInScript(Cluster cluster, Client client, Command command, Request request) {
    Detour detour = detourOf(cluster, client, command, request);
    if (detour != null) {
      throw Errors.of(detour.toScript.replace("%s", command.name()));
    }
    return slot;
  }

  /** What a blocked client is to be told, if it would wait here in vain. */
  @Nullable String redirectionOf(Cluster cluster, KeyWaiter waiter) {
    Client client = waiter.client();
    survey(
        client,
        Objects.requireNonNull(server.commandsOf(client).resolve(waiter.request())),
        waiter.request(),
        false);
    Detour detour = cluster.isOk() ? detourByOwner(cluster, client) : Detour.DOWN;
    return detour == null || (detour == Detour.MOVED && cluster.topology.isImporting(slot))
        ? null
        : wordsOf(cluster, detour, client);
  }

  private @Nullable Detour detourOf(
      Cluster cluster, Client client, Command command, Request request) {
    survey(client, command, request, false);
    Topology topology = cluster.topology;
    if (slot == NO_SLOT || (!crossesSlots && isSettledHere(cluster, slot))) {
      return null;
    }
    Node owner = topology.ownerOf(slot);
    if (owner == null || crossesSlots) {
      return crossesSlots ? Detour.CROSSSLOT : Detour.UNSERVED;
    }
    Detour down = cluster.isOk() ? null : detourWhileDown();
    boolean isLeaving = owner == topology.myself() && topology.targetOf(slot) != null;
    if (down != null || !(isLeaving || topology.isImporting(slot))) {
      return down != null ? down : detourByOwner(cluster, client);
    }
    if (command.name().equals("migrate")) {
      return null;
    }
    survey(client, command, request, true);
    if (isLeaving) {
      return missing == 0 ? null : present > 0 ? Detour.TRYAGAIN : Detour.ASK;
    }
    if (client.session().asking || command.has(Flag.ASKING)) {
      return namesSeveral && missing > 0 ? Detour.TRYAGAIN : null;
    }
    return detourByOwner(cluster, client);
  }

  private @Nullable Detour detourWhileDown() {
    if (!server.config.get(
        namesKeys
            ? ClusterDirectives.ALLOW_READS_WHEN_DOWN
            : ClusterDirectives.ALLOW_PUBSUBSHARD_WHEN_DOWN)) {
      return Detour.DOWN;
    }
    return writes ? Detour.DOWN_FOR_WRITES : null;
  }

  /** A replica serves its shard's channels, and its keys to those who have said READONLY. */
  private @Nullable Detour detourByOwner(Cluster cluster, Client client) {
    Node owner = cluster.topology.ownerOf(slot);
    Node myself = cluster.topology.myself();
    if (owner == null) {
      return Detour.UNSERVED;
    }
    boolean mayUseReplica = !writes && (client.session().readsFromReplica || !namesKeys);
    return owner == (mayUseReplica ? myself.shardLeader() : myself) ? null : Detour.MOVED;
  }

  private void survey(Client client, Command command, Request request, boolean looksUp) {
    slot = NO_SLOT;
    crossesSlots = false;
    writes = false;
    namesKeys = false;
    namesSeveral = false;
    present = 0;
    missing = 0;
    Transaction transaction = command.isExec() ? client.inbox().transaction() : null;
    if (transaction == null) {
      add(command, request, looksUp);
    } else {
      transaction.forEach(
          part ->
              add(Objects.requireNonNull(server.commandsOf(client).resolve(part)), part, looksUp));
    }
  }

  private void add(Command command, Request request, boolean looksUp) {
    Keyspace keyspace = server.store.keyspace();
    writes |= command.isWrite();
    // A subscription can be ended wherever its channel has gone.
    if (command.has(Flag.PUBSUB) && command.name().equals("sunsubscribe")) {
      return;
    }
    List<KeySpec> specs = command.keys();
    for (int s = 0; s < specs.size(); s++) {
      KeySpec spec = specs.get(s);
      int end = Math.min(spec.end(request), request.count());
      for (int i = spec.first(request); i < end; i += spec.step()) {
        long hash =
            request.knownHash(i) == Request.UNKNOWN_HASH
                ? keyspace.hash(request.argument(i))
                : request.knownHash(i);
        if (slot == NO_SLOT) {
          slot = HashSlots.inHash(hash);
          firstHash = hash;
        }
        crossesSlots |= HashSlots.inHash(hash) != slot;
        namesSeveral |= hash != firstHash;
        namesKeys |= !command.has(Flag.PUBSUB);
        if (looksUp && !command.has(Flag.PUBSUB)) {
          entry = entry == null ? keyspace.newEntry() : entry;
          boolean exists = keyspace.database(0).peek(request.argument(i), hash, entry).exists();
          present += exists ? 1 : 0;
          missing += exists ? 0 : 1;
        }
      }
    }
  }

  private String wordsOf(Cluster cluster, Detour detour, Client client) {
    if (detour != Detour.ASK && detour != Detour.MOVED) {
      return detour.toClient;
    }
    Node node =
        Objects.requireNonNull(
            detour == Detour.ASK
                ? cluster.topology.targetOf(slot)
                : cluster.topology.ownerOf(slot));
    String endpoint =
        Objects.requireNonNullElse(server.clusterHost.endpointOf(node, client.connection()), "");
    return detour.toClient
        + " "
        + slot
        + " "
        + endpoint
        + ":"
        + node.address().portFor(client.connection().isTls());
  }

  /** EXEC answers with it as it is, so that the client knows where to go. */
  static final class Redirection extends CommandException {
    Redirection(String reply) {
      super(reply);
    }
  }
}
