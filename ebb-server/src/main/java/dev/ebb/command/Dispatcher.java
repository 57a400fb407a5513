package dev.ebb.command;

import dev.ebb.client.Client;
import dev.ebb.client.Session;
import dev.ebb.client.Transaction;
import dev.ebb.client.Wait;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.stats.Counter;
import dev.ebb.store.memory.MemoryExhaustedException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a request, admits it under the memory limit, runs it, and answers whatever goes wrong. */
public final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  /** How a request comes to run. */
  private enum Mode {
    SENT,
    NESTED,
    RERUN
  }

  private final ServerState server;
  private final Admission admission;
  private final ReplyWriter reply;
  private final Call call;

  public Dispatcher(ServerState server) {
    this.server = server;
    this.admission = new Admission(server.store.limit());
    this.reply = server.output.replies();
    this.call = new Call(server, this);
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
    boolean done = attempt(client, command, request, Mode.SENT);
    if (done && session.replies != Session.Replies.ON) {
      advanceSkipping(session);
    }
    server.output.endCommand();
    serveReadyKeys();
    return done;
  }

  /** Runs the blocked requests again whose keys have changed. */
  public void serveReadyKeys() {
    if (server.waits.hasReadyKeys()) {
      server.waits.serveReadyKeys(server.store.keyspace(), this::rerun);
    }
  }

  private boolean rerun(Wait wait) {
    call.blocking().beginRerun(wait);
    server.output.serveAside(
        wait.client(), wait.isMuted(), () -> complete(wait.client(), wait.request(), Mode.RERUN));
    return call.blocking().endRerun();
  }

  /** Runs a request that has been checked and admitted as part of another, which cannot wait. */
  void runNested(Client client, Request request) {
    complete(client, request, Mode.NESTED);
  }

  private void complete(Client client, Request request, Mode mode) {
    Command command = server.commands.resolve(request);
    boolean done;
    do {
      done = attempt(client, command, request, mode);
    } while (!done);
  }

  private boolean attempt(Client client, @Nullable Command command, Request request, Mode mode) {
    long replyStart = reply.mark();
    try {
      if (mode == Mode.NESTED) {
        runPart(client, Objects.requireNonNull(command), request);
      } else if (mode == Mode.RERUN) {
        runAgain(client, Objects.requireNonNull(command), request);
      } else if (client.inbox().transaction() != null || (command != null && command.isExec())) {
        offerToTransaction(client, command, request);
      } else {
        runAlone(client, checked(client, command, request), request);
      }
    } catch (CommandException refusal) {
      fail(client, replyStart, refusal);
    } catch (Postponed postponed) {
      return false;
    } catch (MemoryExhaustedException full) {
      fail(client, replyStart, Errors.outOfMemory());
    } catch (RuntimeException | OutOfMemoryError | StackOverflowError fault) {
      LOG.error("Command '{}' of client {} failed", client.lastCommand(), client, fault);
      fail(client, replyStart, Errors.of("internal error; see the server's log"));
    }
    return true;
  }

  private void runAlone(Client client, Command command, Request request) {
    call.begin(client, command, request);
    if (command.mayGrow()) {
      admission.admit(call);
    }
    run(client, command);
    // What follows a command that may have taken long must not see the time before it.
    if (!command.isFast() && !command.mayGrow()) {
      server.time.tick();
    }
  }

  /** It has been checked and counted, and sees the instant of the change that woke it. */
  private void runAgain(Client client, Command command, Request request) {
    call.begin(client, command, request);
    if (command.mayGrow()) {
      admission.admit(call);
    }
    call.runHandler();
  }

  /** The whole was admitted by its requests' sizes, which say nothing of how far some can grow. */
  private void runPart(Client client, Command command, Request request) {
    call.begin(client, command, request);
    if (command.growsBeyondRequest()) {
      admission.admitExcess(call);
    }
    run(client, command);
  }

  private void run(Client client, Command command) {
    client.noteCommand(command.name());
    server.statistics.count(Counter.TOTAL_COMMANDS_PROCESSED);
    try {
      call.runHandler();
    } catch (Postponed postponed) {
      server.statistics.add(Counter.TOTAL_COMMANDS_PROCESSED, -1);
      throw postponed;
    }
  }

  /** Like {@link #runAlone}, where a refusal before the command runs dooms a transaction. */
  private void offerToTransaction(Client client, @Nullable Command named, Request request) {
    Transaction transaction = client.inbox().transaction();
    Command command;
    try {
      command = checked(client, named, request);
      if (transaction != null && command.isQueued()) {
        queue(transaction, command, request);
        return;
      }
      if (transaction != null && command.isExec()) {
        admission.admit(transaction);
      }
    } catch (CommandException | MemoryExhaustedException refusal) {
      if (named != null && named.isExec() && refusal instanceof CommandException cause) {
        server.endTransaction(client);
        throw Errors.execAborted(cause);
      }
      if (transaction != null) {
        transaction.spoil();
      }
      throw refusal;
    }
    runAlone(client, command, request);
  }

  private void queue(Transaction transaction, Command command, Request request) {
    if (command.has(Flag.NO_MULTI)) {
      throw Errors.of("Command not allowed inside a transaction");
    }
    long demandBytes = command.mayGrow() ? Admission.roughBytes(request) : 0;
    if (demandBytes > 0) {
      admission.admit(demandBytes, 0);
    }
    transaction.add(request, demandBytes);
    reply.status("QUEUED");
  }

  private Command checked(Client client, @Nullable Command command, Request request) {
    if (command == null) {
      throw refusalOfUnknown(client, request);
    }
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
    return command;
  }

  private CommandException refusalOfUnknown(Client client, Request request) {
    String name = Errors.excerpt(request.argument(0));
    // A web page can make a browser send a request here, whose body would run as commands.
    if (name.equalsIgnoreCase("POST") || name.equalsIgnoreCase("Host:")) {
      LOG.warn("Closing client {}: it sent an HTTP request, possibly as an attack", client);
      server.clients.close(client);
    }
    Command container = server.commands.find(request.argument(0));
    return container == null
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
