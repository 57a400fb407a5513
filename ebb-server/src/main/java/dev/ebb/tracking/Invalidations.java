package dev.ebb.tracking;

import dev.ebb.client.Client;
import dev.ebb.client.Clients;
import dev.ebb.client.Output;
import dev.ebb.client.Tracker;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.bytes.Bytes;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** Sends an invalidation to where a tracking client wants it, in the form that fits there. */
final class Invalidations {
  private final Clients clients;
  private final Output output;

  Invalidations(Clients clients, Output output) {
    this.clients = clients;
    this.output = output;
  }

  void send(Client client, List<? extends Bytes> keys) {
    deliver(
        client,
        writer -> {
          writer.array(keys.size());
          keys.forEach(writer::bulk);
        });
  }

  void sendForAllKeys(Client client) {
    deliver(client, ReplyWriter::nil);
  }

  private void deliver(Client client, Consumer<ReplyWriter> keys) {
    Tracker tracker = Objects.requireNonNull(client.session().tracker);
    boolean redirected = tracker.redirect != Tracker.NO_REDIRECT;
    Client target = redirected ? clients.find(tracker.redirect) : client;
    if (target == null || (redirected && !target.isOpen())) {
      tracker.redirectIsBroken = true;
      if (client.session().resp3) {
        push(client, writer -> writer.integer(tracker.redirect), "tracking-redir-broken");
      }
    } else if (target.session().resp3) {
      push(target, keys, "invalidate");
    } else if (redirected && target.session().subscriptions() > 0) {
      push(target, keys, "message", "__redis__:invalidate");
    }
  }

  private void push(Client target, Consumer<ReplyWriter> last, String... words) {
    output.push(
        target,
        writer -> {
          writer.push(words.length + 1L);
          for (String word : words) {
            writer.bulk(word);
          }
          last.accept(writer);
        });
  }
}
