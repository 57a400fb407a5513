package dev.ebb.dispatch;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.text.ByteStrings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The errors that a test has told commands to answer with, instead of running. */
public final class InjectedErrors {
  private final CommandTable commands;
  private final Map<Command, String> errors = new HashMap<>();

  InjectedErrors(CommandTable commands) {
    this.commands = commands;
  }

  /**
   * Makes the named commands fail, with their subcommands. No name stands for all but those that a
   * client needs to connect, or to leave a transaction.
   */
  public void inject(String error, List<String> names) {
    if (error.isBlank() || error.contains("\r") || error.contains("\n")) {
      throw new IllegalArgumentException("an error is one line, such as \"ERR something\"");
    }
    List<Command> failing =
        names.isEmpty()
            ? commands.withSubcommands().stream()
                .filter(command -> !command.categories().contains(Category.CONNECTION))
                .filter(command -> !command.name().matches("cluster.*|discard|unwatch"))
                .toList()
            : names.stream().flatMap(this::named).toList();
    failing.forEach(command -> errors.put(command, ByteStrings.fromText(error)));
  }

  private Stream<Command> named(String name) {
    Command command = commands.find(Bytes.ofLatin1(ByteStrings.fromText(name)));
    if (command == null) {
      throw new IllegalArgumentException("there is no command " + name);
    }
    return Stream.concat(Stream.of(command), command.subcommands().stream());
  }

  public void clear() {
    errors.clear();
  }

  boolean exist() {
    return !errors.isEmpty();
  }

  void throwFor(Command command) {
    String error = errors.get(command);
    if (error != null) {
      throw new CommandException(error);
    }
  }
}
