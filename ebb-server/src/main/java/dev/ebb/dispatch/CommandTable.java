package dev.ebb.dispatch;

import dev.ebb.resp.Request;
import dev.ebb.store.bytes.Bytes;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All commands, by family and by name. */
public final class CommandTable {
  /** A family of commands, named as COMMAND DOCS names it. */
  public record Group(String name, List<Command> commands) {}

  private final List<Group> groups;
  private final List<Command> commands;
  private final List<Command> withSubcommands;
  private final NameTable byName;

  public CommandTable(List<Group> groups) {
    this.groups = List.copyOf(groups);
    this.commands = groups.stream().flatMap(group -> group.commands().stream()).toList();
    this.byName = new NameTable(commands);
    this.withSubcommands =
        commands.stream()
            .flatMap(command -> Stream.concat(Stream.of(command), command.subcommands().stream()))
            .toList();
    for (int i = 0; i < withSubcommands.size(); i++) {
      withSubcommands.get(i).number(i);
    }
  }

  public List<Group> groups() {
    return groups;
  }

  /** The commands, without their subcommands. */
  public List<Command> commands() {
    return commands;
  }

  /** Each command, followed by its subcommands. */
  public List<Command> withSubcommands() {
    return withSubcommands;
  }

  /** The command of this name. It may be a container. */
  public @Nullable Command find(Bytes name) {
    return byName.find(name);
  }

  /** The command or subcommand that a request with at least one argument names. */
  public @Nullable Command resolve(Request request) {
    Command command = byName.find(request.argument(0));
    NameTable subcommands = command == null ? null : command.subcommandsByName();
    return subcommands == null || request.count() == 1
        ? command
        : subcommands.find(request.argument(1));
  }
}
