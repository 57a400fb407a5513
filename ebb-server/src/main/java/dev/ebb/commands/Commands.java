package dev.ebb.commands;

import dev.ebb.command.CommandTable;
import dev.ebb.command.CommandTable.Group;
import dev.ebb.commands.connection.ConnectionCommands;
import dev.ebb.commands.pubsub.PubSubCommands;
import dev.ebb.commands.server.ServerCommands;
import dev.ebb.commands.string.StringCommands;
import java.util.List;

/** Every command that Ebb has. */
public final class Commands {
  private Commands() {}

  public static CommandTable table() {
    return new CommandTable(
        List.of(
            new Group("string", StringCommands.all()),
            new Group("connection", ConnectionCommands.all()),
            new Group("server", ServerCommands.all()),
            new Group("pubsub", PubSubCommands.all())));
  }
}
