package dev.ebb.dispatch;

import dev.ebb.client.Client;
import dev.ebb.client.Connection;
import dev.ebb.client.Output;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.time.Time;
import dev.ebb.text.Words;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The clients that have sent MONITOR, and the line that they get for each command. */
public final class Monitors {
  /** An argument may be huge, so it is quoted a piece at a time. */
  private static final int PIECE_BYTES = 4096;

  private final Output output;
  private final Time time;
  private final List<Client> clients = new ArrayList<>();

  Monitors(Output output, Time time) {
    this.output = output;
    this.time = time;
  }

  public void add(Client client) {
    client.session().monitoring = true;
    clients.add(client);
  }

  void remove(Client client) {
    if (client.session().monitoring) {
      client.session().monitoring = false;
      clients.remove(client);
    }
  }

  boolean areListening() {
    return !clients.isEmpty();
  }

  void show(Call call) {
    if (call.command().has(Flag.ADMIN)) {
      return;
    }
    Instant now = time.instant();
    String head =
        String.format(
            Locale.ROOT,
            "+%d.%06d [%d %s]",
            now.getEpochSecond(),
            now.get(ChronoField.MICRO_OF_SECOND),
            call.session().database,
            call.isInScript() ? "lua" : source(call.client().connection()));
    for (Client client : clients) {
      output.push(client, writer -> writeLine(writer, head, call));
    }
  }

  private static String source(Connection connection) {
    String address = connection.remoteAddress();
    return connection.isUnixSocket()
        ? "unix:" + address.substring(0, address.lastIndexOf(':'))
        : address;
  }

  private static void writeLine(ReplyWriter writer, String head, Call call) {
    writer.raw(Bytes.ofLatin1(head));
    for (int i = 0; i < call.count(); i++) {
      Bytes argument = call.command().shownArgument(call, i);
      writer.raw(Bytes.ofLatin1(" \""));
      for (int at = 0; at < argument.length(); ) {
        int count = Math.min(PIECE_BYTES, argument.length() - at);
        String quoted = Words.quote(argument.range(at, count).toArray());
        writer.raw(Bytes.ofLatin1(quoted).range(1, quoted.length() - 2));
        at += count;
      }
      writer.raw(Bytes.ofLatin1("\""));
    }
    writer.raw(Bytes.ofLatin1("\r\n"));
  }
}
