package dev.ebb.commands.string;

import dev.ebb.dispatch.Command;
import java.util.List;
import java.util.stream.Stream;

/** The string commands. */
public final class StringCommands {
  private StringCommands() {}

  public static List<Command> all() {
    return Stream.of(
            GetCommands.all(),
            SetCommands.all(),
            MultiKeyCommands.all(),
            CounterCommands.all(),
            RangeCommands.all(),
            List.of(LcsCommand.declare()))
        .flatMap(List::stream)
        .toList();
  }
}
