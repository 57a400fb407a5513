package dev.ebb.commands.stream;

import static dev.ebb.dispatch.Flag.FAST;
import static dev.ebb.dispatch.Flag.READONLY;
import static dev.ebb.dispatch.KeySpec.Use.ACCESS;
import static dev.ebb.dispatch.KeySpec.Use.RO;

import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.Errors;
import dev.ebb.dispatch.KeySpec;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import dev.ebb.store.type.ValueType;
import java.util.List;

/** The commands that read entries by their IDs, and their number. */
final class RangeCommands {
  private RangeCommands() {}

  static List<Command> all() {
    return List.of(
        Streams.declare("XLEN", 2)
            .flags(READONLY, FAST)
            .keys(KeySpec.at(1, RO))
            .doc("key", "Counts the entries of a stream.")
            .runs(call -> call.reply().integer(call.read(1, ValueType.STREAM).stream().size())),
        declare("XRANGE", "key start end", "oldest").runs(call -> range(call, false)),
        declare("XREVRANGE", "key end start", "newest").runs(call -> range(call, true)));
  }

  private static Command.Builder declare(String name, String syntax, String first) {
    return Streams.declare(name, -4)
        .flags(READONLY)
        .keys(KeySpec.at(1, RO, ACCESS))
        .doc(
            syntax + " [COUNT count]",
            "Gives the entries between two IDs, the " + first + " first.");
  }

  private static void range(Call call, boolean backward) {
    StreamId start = Ids.startAt(call, backward ? 3 : 2);
    StreamId end = Ids.endAt(call, backward ? 2 : 3);
    long limit = Long.MAX_VALUE;
    for (int i = 4; i < call.count(); i += 2) {
      if (!call.is(i, "COUNT") || i + 1 == call.count()) {
        throw Errors.syntax();
      }
      limit = Math.max(0, call.longAt(i + 1));
    }
    Entry entry = call.read(1, ValueType.STREAM);
    if (entry.exists() && limit == 0) {
      call.reply().nilArray();
      return;
    }
    StreamValue stream = entry.stream();
    long firstRank = stream.countBelow(start, false);
    long endRank = stream.countBelow(end, true);
    long count = Math.min(limit, Math.max(0, endRank - firstRank));
    if (!backward) {
      Streams.writeEntries(call, call.reply(), stream, firstRank, count);
      return;
    }
    call.reply().array(count);
    stream.seek(endRank - 1);
    for (long left = count; left > 0; left--) {
      Streams.writeEntry(call, call.reply(), stream);
      stream.previous();
    }
  }
}
