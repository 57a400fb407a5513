package dev.ebb.commands.stream;

import static dev.ebb.dispatch.Flag.BLOCKING;
import static dev.ebb.dispatch.Flag.READONLY;
import static dev.ebb.dispatch.Flag.WRITE;
import static dev.ebb.dispatch.KeySpec.Use.ACCESS;
import static dev.ebb.dispatch.KeySpec.Use.RO;

import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.KeySpec;
import java.util.List;

/** The commands that follow streams, and may wait for them. */
final class ReadCommands {
  private static final String STREAMS = "STREAMS key [key ...] id [id ...]";

  private ReadCommands() {}

  static List<Command> all() {
    return List.of(
        Streams.declare("XREAD", -4)
            .flags(READONLY, BLOCKING)
            .keys(KeySpec.afterStreamsFrom(1, RO, ACCESS))
            .doc(
                "[COUNT count] [BLOCK milliseconds] " + STREAMS,
                "Gives the entries after an ID in each stream, or waits for some.")
            .runs(call -> new PlainReading(call).run()),
        Streams.declare("XREADGROUP", -7)
            .flags(WRITE, BLOCKING)
            .keepsBooks()
            .keys(KeySpec.afterStreamsFrom(4, RO, ACCESS))
            .doc(
                "GROUP group consumer [COUNT count] [BLOCK milliseconds] [CLAIM min-idle-time] [NOACK] "
                    + STREAMS,
                "Delivers new or pending entries to a group's consumer, or waits for some.")
            .runs(call -> new GroupReading(call).run()));
  }
}
