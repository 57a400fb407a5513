package dev.ebb.commands.string;

import static dev.ebb.command.Flag.FAST;
import static dev.ebb.command.Flag.READONLY;
import static dev.ebb.command.KeySpec.Use.ACCESS;
import static dev.ebb.command.KeySpec.Use.RO;

import dev.ebb.command.Call;
import dev.ebb.command.Category;
import dev.ebb.command.Command;
import dev.ebb.command.KeySpec;
import dev.ebb.store.keyspace.Entry;
import java.util.List;

/** The string commands. */
public final class StringCommands {
  private StringCommands() {}

  public static List<Command> all() {
    return List.of(
        Command.named("GET")
            .arity(2)
            .flags(READONLY, FAST)
            .categories(Category.STRING)
            .keys(KeySpec.at(1, RO, ACCESS))
            .doc("key", "Reads a string.")
            .runs(StringCommands::get));
  }

  private static void get(Call call) {
    Entry entry = call.read(1);
    if (entry.exists()) {
      call.reply().bulk(entry.string());
    } else {
      call.reply().nil();
    }
  }
}
