package dev.ebb.command;

import dev.ebb.client.Client;
import dev.ebb.client.Session;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.stats.Counter;
import dev.ebb.store.MemoryLimit;
import dev.ebb.store.MemoryLimit.Verdict;
import dev.ebb.store.memory.MemoryExhaustedException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a request, admits it under the memory limit, runs it, and answers whatever goes wrong. */
public final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  /** More than a record's header, its rounding and its index entries add to an argument. */
  private static final int OVERHEAD_PER_ARGUMENT = 32;

  /** Below this, a rough demand evicts too little in excess to be worth an estimate. */
  private static final long ESTIMATED_FROM_BYTES = 8 << 10;

  private final ServerState server;
  private final MemoryLimit limit;
  private final ReplyWriter reply;
  private final Call call;

  public Dispatcher(ServerState server) {
    this.server = server;
    this.limit = server.store.limit();
    this.reply = server.output.replies();
    this.call = new Call(server);
  }

  /**
   * Runs a request of the client that is being served.
   *
   * @param command what the request names, if anything
   * @return false if the request has to wait, as for memory, and must be offered again
   */
  public boolean dispatch(Client client, @Nullable Command command, Request request) {
    Session session = client.session();
    server.output.mute(session.replies != Session.Replies.ON);
    long replyStart = reply.mark();
    boolean done = true;
    try {
      if (command == null) {
        refuseUnknown(client, request);
      } else {
        done = tryRun(client, command, request);
      }
    } catch (CommandException refusal) {
      fail(client, replyStart, refusal);
    } catch (Postponed postponed) {
      server.statistics.add(Counter.TOTAL_COMMANDS_PROCESSED, -1);
      done = false;
    } catch (MemoryExhaustedException full) {
      fail(client, replyStart, Errors.outOfMemory());
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError fault) {
      LOG.error("Command '{}' of client {} failed", client.lastCommand(), client, fault);
      fail(client, replyStart, Errors.of("internal error; see the server's log"));
    }
    if (done && session.replies != Session.Replies.ON) {
      advanceSkipping(session);
    }
    server.output.endCommand();
    return done;
  }

  private boolean tryRun(Client client, Command command, Request request) {
    check(client, command, request);
    call.begin(client, command, request);
    if (command.mayGrow()) {
      Verdict verdict = admit(command, request);
      if (verdict == Verdict.NOT_YET) {
        return false;
      }
      if (verdict == Verdict.REFUSED) {
        throw Errors.outOfMemory();
      }
    }
    client.noteCommand(command.name());
    server.statistics.count(Counter.TOTAL_COMMANDS_PROCESSED);
    command.handler().run(call);
    // What follows a command that may have taken long must not see the time before it.
    if (!command.isFast() && !command.mayGrow()) {
      server.time.tick();
    }
    return true;
  }

  private void check(Client client, Command command, Request request) {
    if (!command.acceptsCount(request.count())) {
      throw Errors.wrongArity(command);
    }
    if (!server.clients.isAuthorized(client) && !command.has(Flag.NO_AUTH)) {
      throw new CommandException("NOAUTH Authentication required.");
    }
    Session session = client.session();
    if (!session.resp3 && session.subscriptions() > 0 && !command.runsWhileSubscribed()) {
      throw Errors.of(
          "Can't execute '"
              + command.name()
              + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in"
              + " this context");
    }
  }

  private Verdict admit(Command command, Request request) {
    long bytes = request.byteCount();
    long roughBytes = bytes + bytes / 8 + (long) request.count() * OVERHEAD_PER_ARGUMENT;
    if (!command.growsBeyondRequest() && limit.hasRoomFor(roughBytes)) {
      return Verdict.GRANTED;
    }
    Demand.Estimator estimator = command.estimator();
    if (estimator == null || (bytes < ESTIMATED_FROM_BYTES && !command.growsBeyondRequest())) {
      return limit.admit(roughBytes, 0);
    }
    Demand demand = new Demand();
    estimator.estimate(call, demand);
    return limit.admit(demand.writtenBytes, demand.replacedBytes);
  }

  private void refuseUnknown(Client client, Request request) {
    String name = Errors.excerpt(request.argument(0));
    // A web page can make a browser send a request here, whose body would run as commands.
    if (name.equalsIgnoreCase("POST") || name.equalsIgnoreCase("Host:")) {
      LOG.warn("Closing client {}: it sent an HTTP request, possibly as an attack", client);
      server.clients.close(client);
      return;
    }
    Command container = server.commands.find(request.argument(0));
    throw container == null
        ? Errors.unknownCommand(request)
        : Errors.unknownSubcommand(container, request);
  }

  private void fail(Client client, long replyStart, CommandException error) {
    server.statistics.count(Counter.TOTAL_ERROR_REPLIES);
    if (reply.rewindTo(replyStart)) {
      reply.error(error.reply());
    } else {
      LOG.warn("Closing client {}: its reply broke off with \"{}\"", client, error.reply());
      server.clients.close(client);
    }
  }

  private static void advanceSkipping(Session session) {
    if (session.replies == Session.Replies.SKIP_NEXT) {
      session.replies = Session.Replies.SKIP;
    } else if (session.replies == Session.Replies.SKIP) {
      session.replies = Session.Replies.ON;
    }
  }
}
