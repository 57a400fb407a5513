package dev.ebb.commands;

import dev.ebb.command.CommandTable;
import dev.ebb.command.CommandTable.Group;
import dev.ebb.commands.string.StringCommands;
import java.util.List;

/** Every command that Ebb has. */
public final class Commands {
  private Commands() {}

  public static CommandTable table() {
    return new CommandTable(List.of(new Group("string", StringCommands.all())));
  }
}
