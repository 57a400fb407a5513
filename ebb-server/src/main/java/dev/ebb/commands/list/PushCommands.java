package dev.ebb.commands.list;

import static dev.ebb.dispatch.Flag.DENYOOM;
import static dev.ebb.dispatch.Flag.FAST;
import static dev.ebb.dispatch.Flag.WRITE;
import static dev.ebb.dispatch.KeySpec.Use.INSERT;
import static dev.ebb.dispatch.KeySpec.Use.RW;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Category;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.KeySpec;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.type.ListValue;
import dev.ebb.store.type.ValueType;
import java.util.List;

/** The commands that add elements at an end. */
final class PushCommands {
  private PushCommands() {}

  static List<Command> all() {
    return List.of(
        declare("LPUSH", End.LEFT, true, "Adds elements to the head of a list, one by one."),
        declare("RPUSH", End.RIGHT, true, "Adds elements to the tail of a list."),
        declare("LPUSHX", End.LEFT, false, "Adds elements to the head of a list that exists."),
        declare("RPUSHX", End.RIGHT, false, "Adds elements to the tail of a list that exists."));
  }

  private static Command declare(String name, End end, boolean creates, String summary) {
    return Command.named(name)
        .arity(-3)
        .flags(WRITE, DENYOOM, FAST)
        .categories(Category.LIST)
        .keys(KeySpec.at(1, RW, INSERT))
        .doc("key element [element ...]", summary)
        .runs(call -> push(call, end, creates));
  }

  private static void push(Call call, End end, boolean creates) {
    Entry entry = call.write(1, ValueType.LIST);
    ListValue list = entry.list();
    if (creates || entry.exists()) {
      for (int i = 2; i < call.count(); i++) {
        list.insert(end.gap(list), call.argument(i));
      }
      call.changed(entry, end.push);
      call.addDirty(call.count() - 2);
    }
    call.reply().integer(list.size());
  }
}
