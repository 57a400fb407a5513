package dev.ebb.testing;

import dev.ebb.commands.Commands;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.CommandTable;
import dev.ebb.dispatch.Flag;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.HashValue;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Commands with the faults that Ebb's own might have. Each changes a key, and then throws. */
public final class FaultyCommands {
  private FaultyCommands() {}

  /**
   * All commands, and two more. {@code BREAK key} writes a string and does not tell. {@code DAMAGE
   * key} parts a hash that has a deadline from its entry in the wheel.
   */
  public static CommandTable table() {
    List<CommandTable.Group> groups = new ArrayList<>(Commands.table().groups());
    groups.add(
        new CommandTable.Group(
            "faulty",
            List.of(
                faulty("BREAK", call -> call.write(1).writeString(0, Bytes.ofLatin1("half"))),
                faulty("DAMAGE", FaultyCommands::damage))));
    return new CommandTable(groups);
  }

  private static void damage(Call call) {
    HashValue hash = call.write(1).hash();
    hash.put(Bytes.ofLatin1("half"), Bytes.EMPTY, HashValue.NO_DEADLINE);
    hash.setStamp(hash.stamp() ^ 1);
  }

  private static Command faulty(String name, Consumer<Call> change) {
    return Command.named(name)
        .arity(2)
        .flags(Flag.WRITE, Flag.DENYOOM)
        .runs(
            call -> {
              change.accept(call);
              throw new IllegalStateException("planted by a test");
            });
  }
}
