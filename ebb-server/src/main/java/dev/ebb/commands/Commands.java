package dev.ebb.commands;

import dev.ebb.command.Command;
import dev.ebb.command.CommandTable;
import dev.ebb.command.CommandTable.Group;
import dev.ebb.commands.bitmap.BitmapCommands;
import dev.ebb.commands.connection.ConnectionCommands;
import dev.ebb.commands.dump.DumpCommands;
import dev.ebb.commands.hash.HashCommands;
import dev.ebb.commands.key.DatabaseCommands;
import dev.ebb.commands.key.KeyCommands;
import dev.ebb.commands.list.ListCommands;
import dev.ebb.commands.pubsub.PubSubCommands;
import dev.ebb.commands.script.ScriptCommands;
import dev.ebb.commands.server.ServerCommands;
import dev.ebb.commands.set.SetCommands;
import dev.ebb.commands.sort.SortCommands;
import dev.ebb.commands.stream.StreamCommands;
import dev.ebb.commands.string.StringCommands;
import dev.ebb.commands.transaction.TransactionCommands;
import dev.ebb.commands.zset.SortedSetCommands;
import java.util.List;
import java.util.stream.Stream;

/** Every command that Ebb has. */
public final class Commands {
  private Commands() {}

  public static CommandTable table() {
    return new CommandTable(
        List.of(
            new Group("string", StringCommands.all()),
            new Group("hash", HashCommands.all()),
            new Group("bitmap", BitmapCommands.all()),
            new Group("list", ListCommands.all()),
            new Group("set", SetCommands.all()),
            new Group("sorted-set", SortedSetCommands.all()),
            new Group("stream", StreamCommands.all()),
            new Group(
                "generic", both(both(KeyCommands.all(), SortCommands.all()), DumpCommands.all())),
            new Group(
                "connection", both(ConnectionCommands.all(), DatabaseCommands.ofConnection())),
            new Group("server", both(ServerCommands.all(), DatabaseCommands.ofServer())),
            new Group("pubsub", PubSubCommands.all()),
            new Group("scripting", ScriptCommands.all()),
            new Group("transactions", TransactionCommands.all())));
  }

  private static List<Command> both(List<Command> first, List<Command> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
