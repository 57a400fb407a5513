package dev.ebb.commands.server.catalog;

import dev.ebb.command.Call;
import dev.ebb.command.Command;
import dev.ebb.command.Errors;
import dev.ebb.command.Flag;
import dev.ebb.command.KeySpec;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.resp.Request;
import dev.ebb.store.bytes.Bytes;
import java.util.List;
import java.util.stream.IntStream;

/** COMMAND GETKEYS and COMMAND GETKEYSANDFLAGS. */
final class KeyFinder {
  /** The command that is asked about, which follows the two words that ask. */
  private record Quoted(Request whole) implements Request {
    private static final int START = 2;

    @Override
    public int count() {
      return whole.count() - START;
    }

    @Override
    public Bytes argument(int index) {
      return whole.argument(START + index);
    }

    @Override
    public long byteCount() {
      return whole.byteCount();
    }

    @Override
    public long knownHash(int index) {
      return UNKNOWN_HASH;
    }
  }

  private KeyFinder() {}

  static void reply(Call call, boolean withUses) {
    Request request = new Quoted(call.request());
    Command command = commandWithKeys(call, request);
    long count = command.keys().stream().mapToLong(spec -> keyCount(spec, request)).sum();
    if (count == 0 && !command.has(Flag.NO_MANDATORY_KEYS)) {
      throw Errors.of("Invalid arguments specified for command");
    }
    ReplyWriter reply = call.reply();
    reply.array(count);
    for (KeySpec spec : command.keys()) {
      List<KeySpec.Use> uses = usesOf(command, spec, call);
      int end = spec.end(request);
      for (int i = spec.first(request); i < end; i += spec.step()) {
        if (withUses) {
          reply.array(2);
          reply.bulk(request.argument(i));
          InfoWriter.writeUses(reply, uses);
        } else {
          reply.bulk(request.argument(i));
        }
      }
    }
  }

  private static Command commandWithKeys(Call call, Request request) {
    Command command = call.server().commands.resolve(request);
    if (command == null) {
      throw Errors.of("Invalid command specified");
    }
    if (command.keys().stream().noneMatch(KeySpec::namesKeys)) {
      throw Errors.of("The command has no key arguments");
    }
    if (!command.acceptsCount(request.count())) {
      throw Errors.of("Invalid number of arguments specified for command");
    }
    return command;
  }

  /** Options follow the arguments that the arity demands. */
  private static List<KeySpec.Use> usesOf(Command command, KeySpec spec, Call call) {
    KeySpec.ExactUses exact = command.exactUses();
    int firstOption = Quoted.START + Math.abs(command.arity());
    return exact == null
        ? spec.uses().stream().filter(use -> use != KeySpec.Use.INCOMPLETE).toList()
        : exact.given(
            word -> IntStream.range(firstOption, call.count()).anyMatch(i -> call.is(i, word)));
  }

  private static int keyCount(KeySpec spec, Request request) {
    return (spec.end(request) - spec.first(request) + spec.step() - 1) / spec.step();
  }
}
