package dev.ebb.commands.key;

import static dev.ebb.command.Category.DANGEROUS;
import static dev.ebb.command.Category.KEYSPACE;
import static dev.ebb.command.Flag.READONLY;

import dev.ebb.command.Call;
import dev.ebb.command.Command;
import dev.ebb.command.Errors;
import dev.ebb.command.Postponed;
import dev.ebb.resp.DeferredReply;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.text.Glob;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The commands that find keys without being given their names. */
final class ListingCommands {
  private static final long DEFAULT_SCAN_COUNT = 10;
  private static final int DRAWS_PER_TURN = 256;

  private ListingCommands() {}

  static List<Command> all() {
    return List.of(
        Command.named("KEYS")
            .arity(2)
            .flags(READONLY)
            .categories(KEYSPACE, DANGEROUS)
            .tips("request_policy:all_shards", "nondeterministic_output_order")
            .doc(
                "pattern",
                "Lists all keys that match a pattern, in one pass that holds up other clients.")
            .runs(ListingCommands::keys),
        Command.named("SCAN")
            .arity(-2)
            .flags(READONLY)
            .categories(KEYSPACE)
            .tips("nondeterministic_output", "request_policy:special", "response_policy:special")
            .doc(
                "cursor [MATCH pattern] [COUNT count] [TYPE type]",
                "Lists the keys a few at a time.")
            .runs(ListingCommands::scan),
        Command.named("RANDOMKEY")
            .arity(1)
            .flags(READONLY)
            .categories(KEYSPACE)
            .tips("request_policy:all_shards", "response_policy:special", "nondeterministic_output")
            .doc("", "Draws a key at random.")
            .runs(ListingCommands::randomKey));
  }

  private static void keys(Call call) {
    try (Listing listing = new Listing(call, matching(call.text(1)))) {
      call.database().scan(0, Long.MAX_VALUE, listing);
      listing.moveTo(call.reply());
    }
  }

  private static void scan(Call call) {
    long cursor = cursorAt(call, 1);
    long count = DEFAULT_SCAN_COUNT;
    Predicate<Entry> byName = entry -> true;
    Predicate<Entry> byType = entry -> true;
    for (int i = 2; i < call.count(); i += 2) {
      boolean hasValue = i + 1 < call.count();
      if (hasValue && call.is(i, "COUNT")) {
        count = call.longAt(i + 1);
        if (count < 1) {
          throw Errors.syntax();
        }
      } else if (hasValue && call.is(i, "MATCH")) {
        byName = matching(call.text(i + 1));
      } else if (hasValue && call.is(i, "TYPE")) {
        int typeIndex = i + 1;
        byType = entry -> call.is(typeIndex, entry.type().name());
      } else if (call.is(i, "NOVALUES")) {
        throw Errors.of("NOVALUES option can only be used in HSCAN");
      } else {
        throw Errors.syntax();
      }
    }
    try (Listing listing = new Listing(call, byType.and(byName))) {
      long next = call.database().scan(cursor, count, listing);
      call.reply().array(2);
      call.reply().bulk(Long.toUnsignedString(next));
      listing.moveTo(call.reply());
    }
  }

  /** Unlike other integers, a cursor may start with blanks, a plus or zeros. */
  private static long cursorAt(Call call, int index) {
    try {
      return Long.parseUnsignedLong(call.text(index).stripLeading());
    } catch (NumberFormatException e) {
      throw Errors.of("invalid cursor");
    }
  }

  /** A lone star takes even the empty key, which it would not as a glob. */
  private static Predicate<Entry> matching(String pattern) {
    if (pattern.equals("*")) {
      return entry -> true;
    }
    Glob glob = new Glob(pattern);
    return entry -> glob.matches(entry.key());
  }

  /** Each draw that finds an expired key reclaims it, so the search ends however many there are. */
  private static void randomKey(Call call) {
    Database database = call.database();
    Entry entry = call.server().store.keyspace().newEntry();
    for (int draws = 0; database.size() > 0; draws++) {
      if (draws == DRAWS_PER_TURN && call.server().store.keyspace().keepsLapsed()) {
        firstLiveKey(call);
        return;
      }
      if (draws == DRAWS_PER_TURN) {
        throw new Postponed();
      }
      if (database.drawKey(entry).exists()) {
        call.reply().bulk(entry.key());
        return;
      }
    }
    call.reply().nil();
  }

  /** For when nearly all keys have lapsed, and may not be reclaimed. */
  private static void firstLiveKey(Call call) {
    long start = call.reply().mark();
    Consumer<Entry> replyToFirst =
        entry -> {
          if (call.reply().mark() == start) {
            call.reply().bulk(entry.key());
          }
        };
    long cursor = 0;
    do {
      cursor = call.database().scan(cursor, DRAWS_PER_TURN, replyToFirst);
    } while (cursor != 0 && call.reply().mark() == start);
    if (call.reply().mark() == start) {
      call.reply().nil();
    }
  }

  /** Gathers the names of the wanted keys off the heap. */
  private static final class Listing implements Consumer<Entry>, AutoCloseable {
    private final DeferredReply names;
    private final Predicate<Entry> wanted;
    private long count;

    Listing(Call call, Predicate<Entry> wanted) {
      this.names = call.deferredReply();
      this.wanted = wanted;
    }

    @Override
    public void accept(Entry entry) {
      if (wanted.test(entry)) {
        names.writer().bulk(entry.key());
        count++;
      }
    }

    void moveTo(ReplyWriter reply) {
      reply.array(count);
      names.moveTo(reply);
    }

    @Override
    public void close() {
      names.close();
    }
  }
}
