package dev.ebb.commands.cluster;

import static dev.ebb.dispatch.Flag.ADMIN;
import static dev.ebb.dispatch.Flag.FAST;
import static dev.ebb.dispatch.Flag.LOADING;
import static dev.ebb.dispatch.Flag.NO_ASYNC_LOADING;
import static dev.ebb.dispatch.Flag.STALE;

import dev.ebb.client.BlockedClients;
import dev.ebb.client.Session;
import dev.ebb.cluster.Cluster;
import dev.ebb.cluster.Node;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Category;
import dev.ebb.dispatch.ClusterHost;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.Errors;
import dev.ebb.dispatch.Help;
import dev.ebb.store.bytes.HashSlots;
import dev.ebb.text.Integers;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The commands of cluster mode, and what their families share. */
public record ClusterCommands(ClusterHost host, BlockedClients blockedClients) {
  static final String NONDETERMINISTIC = "nondeterministic_output";

  public static List<Command> all() {
    List<Command> subcommands =
        Stream.of(Reports.all(), SlotKeys.all(), SlotAssignments.all(), Membership.all())
            .flatMap(List::stream)
            .toList();
    return List.of(
        Command.named("CLUSTER")
            .subcommands(Help.addedTo(subcommands))
            .doc("", "Reads and changes what this node knows of its cluster.")
            .container(),
        routing("READONLY", "Lets this connection read from a replica.")
            .flags(LOADING, STALE, FAST)
            .runs(
                ClusterCommands.class,
                (family, call) -> family.note(call, session -> session.readsFromReplica = true)),
        routing("READWRITE", "Ends READONLY.")
            .flags(LOADING, STALE, FAST)
            .runs(
                ClusterCommands.class,
                (family, call) -> family.note(call, session -> session.readsFromReplica = false)),
        routing("ASKING", "Lets the next command use a slot that is being imported.")
            .flags(FAST)
            .runs(
                ClusterCommands.class,
                (family, call) -> family.note(call, session -> session.asking = true)));
  }

  private static Command.Builder routing(String name, String summary) {
    return Command.named(name).arity(1).categories(Category.CONNECTION).doc("", summary);
  }

  private void note(Call call, Consumer<Session> change) {
    host.required();
    change.accept(call.session());
    call.reply().ok();
  }

  static Command.Builder reading(String name, int arity) {
    return Command.named("CLUSTER|" + name).arity(arity).flags(LOADING, STALE);
  }

  static Command.Builder changing(String name, int arity) {
    return Command.named("CLUSTER|" + name).arity(arity).flags(ADMIN, STALE, NO_ASYNC_LOADING);
  }

  Cluster cluster() {
    return host.required();
  }

  Node nodeAt(Call call, int index) {
    return nodeAt(call, index, "Unknown node ");
  }

  Node nodeAt(Call call, int index, String refusal) {
    String id = Errors.excerpt(call.argument(index));
    Node node = cluster().topology.find(id);
    if (node == null) {
      throw Errors.of(refusal + id);
    }
    return node;
  }

  static int slotAt(Call call, int index) {
    long slot = Integers.parseOr(call.argument(index), -1);
    if (slot < 0 || slot >= HashSlots.COUNT) {
      throw Errors.of("Invalid or out of range slot");
    }
    return (int) slot;
  }

  /**
   * Puts a change into effect. Within a transaction or a script, a new role has to wait for its
   * end.
   */
  void apply(Call call) {
    if (!call.isNested()) {
      cluster().apply();
    }
  }

  /** Like {@link #apply}, and answers once {@code nodes.conf} has the change. */
  void confirm(Call call, String status) {
    apply(call);
    Cluster cluster = cluster();
    long version = cluster.hurrySave();
    if (call.isNested() || cluster.hasSaved(version)) {
      call.reply().status(status);
      return;
    }
    blockedClients.awaitServer(
        call.client(),
        () -> cluster.hasTriedToSave(version),
        reply -> {
          if (cluster.hasSaved(version)) {
            reply.status(status);
          } else {
            reply.error("ERR error saving the cluster node config; see the server's log");
          }
        });
  }
}
