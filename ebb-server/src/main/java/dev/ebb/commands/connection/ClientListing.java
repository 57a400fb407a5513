package dev.ebb.commands.connection;

import dev.ebb.client.Client;
import dev.ebb.client.Clients;
import dev.ebb.client.Session;
import dev.ebb.client.Tracker;
import dev.ebb.client.Transaction;
import dev.ebb.command.Call;
import dev.ebb.command.Errors;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Spool;
import dev.ebb.text.Integers;
import java.util.Optional;
import java.util.function.Consumer;

/** CLIENT INFO and CLIENT LIST. */
final class ClientListing {
  private ClientListing() {}

  static void info(Call call) {
    call.reply().verbatim(line(call.client(), call));
  }

  /** The text can be far larger than the heap, so it is collected off it. */
  static void list(Call call) {
    Spool text = new Spool(call.server().buffers);
    try {
      forEachChosen(call, client -> text.append(Bytes.ofLatin1(line(client, call))));
      call.reply().verbatim(text.view(0, Math.toIntExact(text.size())));
    } finally {
      text.clear();
    }
  }

  private static void forEachChosen(Call call, Consumer<Client> action) {
    Clients clients = call.server().clients;
    if (call.count() == 2) {
      clients.all().forEach(action);
    } else if (call.count() == 4 && call.is(2, "TYPE")) {
      ClientType type = ClientType.at(call, 3);
      clients.all().stream().filter(client -> ClientType.of(client) == type).forEach(action);
    } else if (call.count() > 3 && call.is(2, "ID")) {
      for (int i = 3; i < call.count(); i++) {
        if (!Integers.isInteger(call.argument(i))) {
          throw Errors.of("Invalid client ID");
        }
        Optional.ofNullable(clients.find(call.longAt(i))).ifPresent(action);
      }
    } else {
      throw Errors.syntax();
    }
  }

  /** Client libraries expect the constant fields too, though Ebb has nothing to count in them. */
  private static String line(Client client, Call call) {
    Session session = client.session();
    boolean isCaller = client == call.client();
    long inputBytes = client.inbox().heldBytes();
    Transaction transaction = client.inbox().transaction();
    long queuedBytes = transaction == null ? 0 : transaction.heldBytes();
    long outputBytes = client.outbox().heldBytes();
    return String.join(
        " ",
        "id=" + client.id(),
        "addr=" + client.connection().remoteAddress(),
        "laddr=" + client.connection().localAddress(),
        "fd=-1",
        "name=" + session.name,
        "age=" + secondsSince(client.connectedMillis(), call),
        "idle=" + (isCaller ? 0 : secondsSince(client.activeMillis(), call)),
        "flags=" + flags(client, call),
        "db=" + session.database,
        "sub=" + session.channels.size(),
        "psub=" + session.patterns.size(),
        "ssub=" + session.shardChannels.size(),
        "multi=" + (transaction == null ? -1 : transaction.size()),
        "watch=" + call.server().watches.keyCount(client),
        "qbuf=" + (inputBytes - queuedBytes),
        "qbuf-free=0 argv-mem=0",
        "multi-mem=" + queuedBytes,
        "obl=0 oll=0",
        "omem=" + outputBytes,
        "tot-mem=" + (inputBytes + outputBytes),
        "events=" + (outputBytes > 0 ? "rw" : "r"),
        "cmd=" + client.lastCommand(),
        "user=" + Labels.DEFAULT_USER,
        "redir=" + ClientTracking.redirectOf(session),
        "resp=" + (session.resp3 ? 3 : 2),
        "lib-name=" + session.libraryName,
        "lib-ver=" + session.libraryVersion,
        "io-thread=0",
        "tot-net-in=" + client.inbox().totalBytes(),
        "tot-net-out=" + client.outbox().totalBytes(),
        "tot-cmds=" + (client.commandCount() - (isCaller ? 1 : 0)) + "\n");
  }

  private static String flags(Client client, Call call) {
    Tracker tracker = client.session().tracker;
    String flags =
        (client.session().monitoring ? "O" : "")
            + (client.session().replica ? "S" : "")
            + (ClientType.of(client) == ClientType.MASTER ? "M" : "")
            + (ClientType.of(client) == ClientType.PUBSUB ? "P" : "")
            + (client.inbox().transaction() == null ? "" : "x")
            + (client.isBlocked() ? "b" : "")
            + (tracker == null ? "" : "t")
            + (tracker != null && tracker.redirectIsBroken ? "R" : "")
            + (tracker != null && tracker.mode == Tracker.Mode.BCAST ? "B" : "")
            + (call.server().watches.isDisturbed(client, call.nowMillis()) ? "d" : "")
            + (client.isOpen() ? "" : "c")
            + (client.connection().isUnixSocket() ? "U" : "")
            + (client.session().noEvict ? "e" : "")
            + (client.session().noTouch ? "T" : "");
    return flags.isEmpty() ? "N" : flags;
  }

  static long secondsSince(long steadyMillis, Call call) {
    return (call.server().time.steadyMillis() - steadyMillis) / 1000;
  }
}
