package dev.ebb.commands.stream;

import dev.ebb.dispatch.Command;
import java.util.List;
import java.util.stream.Stream;

/** All commands on streams. */
public final class StreamCommands {
  private StreamCommands() {}

  public static List<Command> all() {
    return Stream.of(
            AddCommands.all(),
            RangeCommands.all(),
            DeleteCommands.all(),
            ReadCommands.all(),
            ClaimCommands.all(),
            PendingCommands.all(),
            SettingCommands.all(),
            List.of(GroupCommand.declare(), InfoCommand.declare()))
        .flatMap(List::stream)
        .toList();
  }
}
