package dev.ebb.commands.connection;

import dev.ebb.client.Client;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Errors;
import dev.ebb.dispatch.ServerState;
import dev.ebb.dispatch.Timeouts;
import dev.ebb.resp.Request;
import java.util.Objects;

/** CLIENT PAUSE, UNPAUSE and UNBLOCK. */
final class ClientHolds {
  private static final String UNBLOCKED = "UNBLOCKED client unblocked via CLIENT UNBLOCK";

  private ClientHolds() {}

  static void pause(Call call) {
    boolean all = !choosesSecond(call, "ALL", "WRITE", "CLIENT PAUSE mode must be WRITE or ALL");
    call.server().pause.begin(Timeouts.millisAt(call, 2), all);
    call.reply().ok();
  }

  static void unpause(Call call) {
    call.server().pause.end();
    call.reply().ok();
  }

  static void unblock(Call call) {
    boolean withError =
        choosesSecond(call, "TIMEOUT", "ERROR", "CLIENT UNBLOCK reason should be TIMEOUT or ERROR");
    ServerState server = call.server();
    Client client = server.clients.find(call.longAt(2));
    Request request = client == null ? null : client.blockedRequest();
    if (request != null && withError) {
      server.tallyOf(Objects.requireNonNull(server.commands.resolve(request))).failed++;
      server.statistics.countError(UNBLOCKED);
    }
    String error = withError ? UNBLOCKED : null;
    call.reply().oneOrZero(client != null && server.blockedClients.interrupt(client, error));
  }

  /** Reads the optional last word, which is {@code first} unless given. */
  private static boolean choosesSecond(Call call, String first, String second, String refusal) {
    if (call.count() > 4) {
      throw Errors.subcommandSyntax(call);
    }
    if (call.count() == 4 && !call.is(3, first) && !call.is(3, second)) {
      throw Errors.of(refusal);
    }
    return call.count() == 4 && call.is(3, second);
  }
}
