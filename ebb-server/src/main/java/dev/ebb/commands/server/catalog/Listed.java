package dev.ebb.commands.server.catalog;

import dev.ebb.dispatch.Command;
import java.util.List;

/** A command or subcommand, with the name of its group. */
record Listed(String group, Command command) {
  List<Listed> subcommands() {
    return command.subcommands().stream().map(each -> new Listed(group, each)).toList();
  }
}
