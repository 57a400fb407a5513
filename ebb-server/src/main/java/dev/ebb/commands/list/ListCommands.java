package dev.ebb.commands.list;

import dev.ebb.dispatch.Command;
import java.util.List;
import java.util.stream.Stream;

/** The list commands. */
public final class ListCommands {
  private ListCommands() {}

  public static List<Command> all() {
    return Stream.of(
            PushCommands.all(),
            PopCommands.all(),
            MoveCommands.all(),
            IndexCommands.all(),
            SearchCommands.all())
        .flatMap(List::stream)
        .toList();
  }
}
