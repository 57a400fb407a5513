package dev.ebb.commands;

import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.CommandTable;
import dev.ebb.testing.GeneratedDocs;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommandDocsTest {
  @Test
  void manualListsEveryCommand() throws IOException {
    StringBuilder text = new StringBuilder();
    for (CommandTable.Group group : Commands.table().groups()) {
      List<List<String>> rows =
          group.commands().stream()
              .flatMap(command -> Stream.concat(Stream.of(command), command.subcommands().stream()))
              .filter(command -> command.subcommands().isEmpty() || command.acceptsCount(1))
              .sorted(Comparator.comparing(CommandDocsTest::usage))
              .map(command -> List.of("`" + usage(command) + "`", command.summary()))
              .toList();
      text.append("### The `").append(group.name()).append("` group\n\n");
      text.append(GeneratedDocs.table(List.of("Command", "What it does"), rows)).append('\n');
    }
    GeneratedDocs.assertCurrent("commands.md", "commands", text.toString());
  }

  private static String usage(Command command) {
    String name = command.name().toUpperCase(Locale.ROOT).replace('|', ' ');
    return (name + " " + command.syntax()).strip();
  }
}
