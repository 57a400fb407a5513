package dev.ebb.dispatch;

import dev.ebb.client.Client;
import dev.ebb.client.Session;
import dev.ebb.client.Session.Origin;
import dev.ebb.client.Transaction;
import dev.ebb.cluster.Cluster;
import dev.ebb.dispatch.AccessControl.Moment;
import dev.ebb.persistence.Persistence;
import dev.ebb.resp.Request;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides whether a request of a client or a script may run, and whether it may run now. */
final class Checks {
  private static final Logger LOG = LoggerFactory.getLogger(Checks.class);

  static final String STALE_REFUSAL =
      "MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.";

  private final ServerState server;
  private final Call call;

  Checks(ServerState server, Call call) {
    this.server = server;
    this.call = call;
  }

  /** Returns the command if it may run. Otherwise throws the refusal, or {@link Postponed}. */
  Command passed(Client client, @Nullable Command command, Request request) {
    if (command == null) {
      throw refusalOfUnknown(client, request);
    }
    if (!command.acceptsCount(request.count())) {
      throw Errors.wrongArity(command);
    }
    if (!server.clients.isAuthorized(client) && !command.has(Flag.NO_AUTH)) {
      throw new CommandException("NOAUTH Authentication required.");
    }
    if (!client.session().user.isUnrestricted()) {
      server.access.require(
          client, command, request, call.isInScript() ? Moment.IN_SCRIPT : Moment.SENT);
    }
    Cluster cluster = server.clusterHost.cluster();
    if (cluster != null && !client.session().isReplayed() && !call.isInScript()) {
      server.clusterHost.router.check(cluster, client, command, request);
    }
    // What holds up a client was decided when its script started.
    if (call.isInScript()) {
      if (command.has(Flag.WRITE)) {
        requireWritable(client);
      }
      if (server.replication.refusesReads() && !command.has(Flag.STALE)) {
        throw Errors.of("Can not execute the command on a stale replica");
      }
      return command;
    }
    if (server.injectedErrors.exist() && !client.session().isReplayed()) {
      server.injectedErrors.throwFor(command);
    }
    if (server.scripts.watchdog.isBusy() && !command.has(Flag.ALLOW_BUSY)) {
      throw new CommandException(server.scripts.watchdog.busyError().reply());
    }
    Session session = client.session();
    if (server.persistence.restricts()
        || (server.replication.writeRefusal() != null && !session.isReplayed())
        || server.replication.refusesReads()) {
      checkRestrictions(client, command, request);
    }
    if (session.subscriptions() > 0
        || session.monitoring
        || session.replica
        || server.pause.isOn()) {
      checkModes(client, command, request);
    }
    return command;
  }

  private void checkRestrictions(Client client, Command command, Request request) {
    Persistence persistence = server.persistence;
    if (client.session().origin == Origin.FILE) {
      return;
    }
    // DEBUG RELOAD can come in the middle of a primary's stream.
    if (persistence.loading.isOn() && client.session().origin == Origin.PRIMARY) {
      server.blockedClients.postpone(client, () -> !persistence.loading.isOn(), 0);
      throw new Postponed();
    }
    if (persistence.loading.isOn() && anyPart(client, command, request, this::needsData)) {
      throw new CommandException(Errors.LOADING);
    }
    // On a failing disk PING fails too, so that a supervisor notices.
    if ((command.name().equals("ping") && persistence.refusal() != null)
        || anyPart(client, command, request, (part, words) -> part.has(Flag.WRITE))) {
      requireWritable(client);
    }
    if (server.replication.refusesReads()
        && anyPart(client, command, request, (part, words) -> !part.has(Flag.STALE))) {
      throw new CommandException(STALE_REFUSAL);
    }
    // A message takes no room on the disk, and Sentinel's PING would wait behind its hello.
    if (persistence.isBehind() && !command.has(Flag.PUBSUB) && mayWrite(client, command, request)) {
      server.blockedClients.postpone(client, () -> !persistence.isBehind(), 0);
      throw new Postponed();
    }
  }

  private boolean needsData(Command command, Request request) {
    // With nothing left to load, an operator must still be able to choose another primary.
    boolean repairs =
        server.persistence.isStranded() && command.has(Flag.ADMIN) && command.has(Flag.STALE);
    return !command.has(Flag.LOADING) && !repairs;
  }

  void requireWritable(Client client) {
    String refusal = server.writeRefusal();
    if (refusal != null && !client.session().isReplayed()) {
      throw new CommandException(refusal);
    }
  }

  private void checkModes(Client client, Command command, Request request) {
    Session session = client.session();
    if (!session.resp3 && session.subscriptions() > 0 && !command.runsWhileSubscribed()) {
      throw Errors.of(
          "Can't execute '"
              + command.name()
              + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in"
              + " this context");
    }
    if ((session.monitoring || session.replica)
        && (command.has(Flag.READONLY) || mayWrite(client, command, request))) {
      throw Errors.of("Replica can't interact with the keyspace");
    }
    if (server.pause.isOn()
        && !session.isReplayed()
        && !session.replica
        && (server.pause.coversReads() || mayWrite(client, command, request))) {
      server.pause.hold(client);
      throw new Postponed();
    }
  }

  private boolean mayWrite(Client client, Command command, Request request) {
    return anyPart(
        client,
        command,
        request,
        (part, words) -> {
          call.begin(client, part, words);
          return part.mayWrite(call);
        });
  }

  /** Tests a request, or for EXEC those that it would run. */
  private boolean anyPart(
      Client client, Command command, Request request, BiPredicate<Command, Request> test) {
    Transaction transaction = client.inbox().transaction();
    if (command.isExec() && transaction != null) {
      return transaction.anyMatch(
          part -> test.test(Objects.requireNonNull(server.commandsOf(client).resolve(part)), part));
    }
    return test.test(command, request);
  }

  private CommandException refusalOfUnknown(Client client, Request request) {
    String name = Errors.excerpt(request.argument(0));
    // A web page can make a browser send a request here, whose body would run as commands.
    if (name.equalsIgnoreCase("POST") || name.equalsIgnoreCase("Host:")) {
      LOG.warn("Closing client {}: it sent an HTTP request, possibly as an attack", client);
      server.clients.close(client);
    }
    Command container = server.commandsOf(client).find(request.argument(0));
    return container == null
        ? Errors.unknownCommand(request)
        : Errors.unknownSubcommand(container, request);
  }
}
