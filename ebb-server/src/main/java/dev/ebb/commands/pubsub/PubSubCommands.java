package dev.ebb.commands.pubsub;

import static dev.ebb.command.Flag.FAST;
import static dev.ebb.command.Flag.LOADING;
import static dev.ebb.command.Flag.PUBSUB;
import static dev.ebb.command.Flag.STALE;

import dev.ebb.command.Call;
import dev.ebb.command.Command;
import dev.ebb.command.Errors;
import dev.ebb.command.Help;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.text.Glob;
import java.util.ArrayList;
import java.util.List;

/** The pub/sub commands. */
public final class PubSubCommands {
  private PubSubCommands() {}

  public static List<Command> all() {
    List<Command> commands = new ArrayList<>(Subscriptions.commands());
    commands.add(
        Command.named("PUBLISH")
            .arity(3)
            .flags(PUBSUB, LOADING, STALE, FAST)
            .doc("channel message", "Sends a message to a channel's listeners, and counts them.")
            .runs(PubSubCommands::publish));
    commands.add(
        Command.named("PUBSUB")
            .subcommands(Help.addedTo(inquiries()))
            .doc("", "Tells who listens.")
            .container());
    return commands;
  }

  private static List<Command> inquiries() {
    return List.of(
        Command.named("PUBSUB|CHANNELS")
            .arity(-2)
            .flags(PUBSUB, LOADING, STALE)
            .doc("[pattern]", "Lists the channels that have a subscriber.")
            .runs(PubSubCommands::channels),
        Command.named("PUBSUB|NUMSUB")
            .arity(-2)
            .flags(PUBSUB, LOADING, STALE)
            .doc("[channel ...]", "Counts the subscribers of each channel.")
            .runs(PubSubCommands::countSubscribers),
        Command.named("PUBSUB|NUMPAT")
            .arity(2)
            .flags(PUBSUB, LOADING, STALE)
            .doc("", "Counts the patterns that have a subscriber.")
            .runs(call -> call.reply().integer(call.server().pubSub.patternCount())));
  }

  private static void publish(Call call) {
    call.reply().integer(call.server().pubSub.publish(call.argument(1), call.argument(2)));
  }

  private static void channels(Call call) {
    if (call.count() > 3) {
      throw Errors.subcommandSyntax(call);
    }
    Glob glob = call.count() == 3 ? new Glob(call.text(2)) : null;
    List<String> channels =
        call.server().pubSub.channels().stream()
            .filter(channel -> glob == null || glob.matches(Bytes.ofLatin1(channel)))
            .toList();
    call.reply().array(channels.size());
    channels.forEach(call.reply()::bulk);
  }

  private static void countSubscribers(Call call) {
    List<String> channels = call.textsFrom(2);
    call.reply().array(2L * channels.size());
    for (String channel : channels) {
      call.reply().field(channel, call.server().pubSub.subscriberCount(channel));
    }
  }
}
