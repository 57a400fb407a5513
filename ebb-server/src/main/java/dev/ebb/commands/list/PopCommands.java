package dev.ebb.commands.list;

import static dev.ebb.command.Flag.BLOCKING;
import static dev.ebb.command.Flag.FAST;
import static dev.ebb.command.Flag.WRITE;
import static dev.ebb.command.KeySpec.Use.ACCESS;
import static dev.ebb.command.KeySpec.Use.DELETE;
import static dev.ebb.command.KeySpec.Use.RW;

import dev.ebb.client.Awaited;
import dev.ebb.command.Call;
import dev.ebb.command.Category;
import dev.ebb.command.Command;
import dev.ebb.command.Errors;
import dev.ebb.command.KeySpec;
import dev.ebb.command.Timeouts;
import dev.ebb.commands.collection.Counts;
import dev.ebb.commands.collection.MultiPop;
import dev.ebb.commands.collection.Results;
import dev.ebb.effect.Effect;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.type.ListValue;
import dev.ebb.store.type.ValueType;
import java.util.List;

/** The commands that take elements from an end, and those that wait for one to take. */
final class PopCommands {
  private static final Awaited LIST = Awaited.of(ValueType.LIST);
  private static final String MULTI_POP = "numkeys key [key ...] <LEFT | RIGHT> [COUNT count]";

  /** In place of a count: one element, which is not replied in an array. */
  private static final long ONE_BARE = -1;

  private PopCommands() {}

  static List<Command> all() {
    return List.of(
        plain("LPOP", End.LEFT, "Takes elements from the head of a list."),
        plain("RPOP", End.RIGHT, "Takes elements from the tail of a list."),
        blocking("BLPOP", End.LEFT, "Takes the head of the first list that exists, or waits."),
        blocking("BRPOP", End.RIGHT, "Takes the tail of the first list that exists, or waits."),
        Command.named("LMPOP")
            .arity(-4)
            .flags(WRITE)
            .categories(Category.LIST)
            .keys(KeySpec.countedAt(1, 1, RW, ACCESS, DELETE))
            .doc(MULTI_POP, "Takes elements from the first list that exists.")
            .runs(PopCommands::multiPop),
        Command.named("BLMPOP")
            .arity(-5)
            .flags(WRITE, BLOCKING)
            .categories(Category.LIST)
            .keys(KeySpec.countedAt(2, 1, RW, ACCESS, DELETE))
            .doc(
                "timeout " + MULTI_POP, "Takes elements from the first list that exists, or waits.")
            .runs(PopCommands::blockingMultiPop));
  }

  private static Command plain(String name, End end, String summary) {
    return Command.named(name)
        .arity(-2)
        .flags(WRITE, FAST)
        .categories(Category.LIST)
        .keys(KeySpec.at(1, RW, ACCESS, DELETE))
        .doc("key [count]", summary)
        .runs(call -> pop(call, end));
  }

  private static Command blocking(String name, End end, String summary) {
    return Command.named(name)
        .arity(-3)
        .flags(WRITE, BLOCKING)
        .categories(Category.LIST)
        .keys(KeySpec.allButLastFrom(1, RW, ACCESS, DELETE))
        .doc("key [key ...] timeout", summary)
        .runs(call -> popOrWait(call, 1, call.count() - 2, end, ONE_BARE, call.count() - 1));
  }

  private static void pop(Call call, End end) {
    if (call.count() > 3) {
      throw Errors.wrongArity(call.command());
    }
    long count = call.count() == 3 ? Counts.notNegative(call, 2) : ONE_BARE;
    Entry entry = call.write(1, ValueType.LIST);
    if (entry.exists()) {
      take(call, entry, end, count);
    } else if (count == ONE_BARE) {
      call.reply().nil();
    } else {
      call.reply().nilArray();
    }
  }

  private static void multiPop(Call call) {
    MultiPop<End> pop = MultiPop.parse(call, 1, End.values());
    if (!popFromFirst(call, pop.firstKey(), pop.keyCount(), pop.where(), pop.count())) {
      call.reply().nilArray();
    }
  }

  private static void blockingMultiPop(Call call) {
    MultiPop<End> pop = MultiPop.parse(call, 2, End.values());
    popOrWait(call, pop.firstKey(), pop.keyCount(), pop.where(), pop.count(), 1);
  }

  private static void popOrWait(
      Call call, int firstKey, int keyCount, End end, long count, int timeoutIndex) {
    long timeoutMillis = Timeouts.secondsAt(call, timeoutIndex);
    if (!popFromFirst(call, firstKey, keyCount, end, count)) {
      call.blocking().await(firstKey, keyCount, LIST, timeoutMillis);
    }
  }

  /** Replies with a key and what was taken from it. Returns false if none of the keys exists. */
  private static boolean popFromFirst(Call call, int firstKey, int keyCount, End end, long count) {
    for (int key = firstKey; key < firstKey + keyCount; key++) {
      call.releaseEntries();
      Entry entry = call.write(key, ValueType.LIST);
      if (entry.exists()) {
        call.reply().array(2);
        call.reply().bulk(call.argument(key));
        long taken = take(call, entry, end, count);
        Effect pop = call.logAs(end.pop.name()).argument(key);
        if (count != ONE_BARE) {
          pop.add(taken);
        }
        return true;
      }
    }
    return false;
  }

  /** Replies with up to {@code count} elements of a list that exists, and removes them. */
  private static long take(Call call, Entry entry, End end, long count) {
    ListValue list = entry.list();
    long taken = count == ONE_BARE ? 1 : Math.min(count, list.size());
    if (count == ONE_BARE) {
      call.reply().bulk(end.seek(list, 0));
    } else {
      end.reply(call.reply(), list, 0, taken);
    }
    if (taken > 0) {
      list.removeRange(end.index(list, 0, taken), taken);
      Results.removed(call, entry, end.pop);
    }
    return taken;
  }
}
