package dev.ebb.commands.pubsub;

import static dev.ebb.command.Flag.DENYOOM;
import static dev.ebb.command.Flag.LOADING;
import static dev.ebb.command.Flag.NOSCRIPT;
import static dev.ebb.command.Flag.PUBSUB;
import static dev.ebb.command.Flag.STALE;

import dev.ebb.client.Client;
import dev.ebb.command.Call;
import dev.ebb.command.Command;
import dev.ebb.pubsub.PubSub;
import dev.ebb.resp.ReplyWriter;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The commands that start and end subscriptions. Each name is confirmed by a push of its own. */
final class Subscriptions {
  /** Starts or ends one subscription. */
  @FunctionalInterface
  private interface Change {
    void apply(PubSub pubSub, Client client, String name);
  }

  private Subscriptions() {}

  static List<Command> commands() {
    return List.of(
        starting("SUBSCRIBE")
            .doc("channel [channel ...]", "Listens to channels.")
            .runs(call -> start(call, PubSub::subscribe)),
        starting("PSUBSCRIBE")
            .doc("pattern [pattern ...]", "Listens to all channels that match a pattern.")
            .runs(call -> start(call, PubSub::subscribeToPattern)),
        ending("UNSUBSCRIBE")
            .doc("[channel ...]", "Stops listening to these channels, or to all.")
            .runs(call -> end(call, call.session().channels, PubSub::unsubscribe)),
        ending("PUNSUBSCRIBE")
            .doc("[pattern ...]", "Stops listening to these patterns, or to all.")
            .runs(call -> end(call, call.session().patterns, PubSub::unsubscribeFromPattern)));
  }

  private static Command.Builder starting(String name) {
    return Command.named(name)
        .arity(-2)
        .flags(DENYOOM, PUBSUB, NOSCRIPT, LOADING, STALE)
        .whileSubscribed();
  }

  private static Command.Builder ending(String name) {
    return Command.named(name).arity(-1).flags(PUBSUB, NOSCRIPT, LOADING, STALE).whileSubscribed();
  }

  private static void start(Call call, Change change) {
    applyToEach(call, call.keptTextsFrom(1), change);
  }

  private static void end(Call call, Set<String> current, Change change) {
    List<String> names = call.count() == 1 ? List.copyOf(current) : call.textsFrom(1);
    if (names.isEmpty()) {
      confirm(call, null);
    }
    applyToEach(call, names, change);
  }

  private static void applyToEach(Call call, List<String> names, Change change) {
    for (String name : names) {
      change.apply(call.server().pubSub, call.client(), name);
      confirm(call, name);
    }
  }

  private static void confirm(Call call, @Nullable String name) {
    // CLIENT REPLY holds back replies, but no pushes.
    call.server().output.mute(false);
    ReplyWriter reply = call.reply();
    reply.push(3);
    reply.bulk(call.command().name());
    if (name == null) {
      reply.nil();
    } else {
      reply.bulk(name);
    }
    reply.integer(call.session().subscriptions());
  }
}
