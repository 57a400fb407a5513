package dev.ebb.commands.hash;

import static dev.ebb.commands.hash.FieldRequest.FIELDS_SYNTAX;
import static dev.ebb.commands.hash.HashCommands.named;
import static dev.ebb.dispatch.Flag.FAST;
import static dev.ebb.dispatch.Flag.READONLY;
import static dev.ebb.dispatch.Flag.WRITE;
import static dev.ebb.dispatch.KeySpec.Use.ACCESS;
import static dev.ebb.dispatch.KeySpec.Use.RO;
import static dev.ebb.dispatch.KeySpec.Use.RW;
import static dev.ebb.dispatch.KeySpec.Use.UPDATE;
import static dev.ebb.store.type.HashValue.NO_DEADLINE;
import static dev.ebb.store.type.ValueType.HASH;

import dev.ebb.commands.key.TimeForm;
import dev.ebb.dispatch.Call;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.KeySpec;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.type.HashValue;
import java.util.BitSet;
import java.util.List;

/** The commands that set, read and clear the deadlines of fields. Each field gets an answer. */
final class FieldExpiryCommands {
  private static final long REPLY_NO_FIELD = -2;
  private static final long REPLY_NO_DEADLINE = -1;
  private static final long REPLY_UNMET = 0;
  private static final long REPLY_DONE = 1;
  private static final long REPLY_REMOVED = 2;

  private FieldExpiryCommands() {}

  static List<Command> all() {
    return List.of(
        setter("HEXPIRE", TimeForm.EX, "seconds", "in so many seconds"),
        setter("HPEXPIRE", TimeForm.PX, "milliseconds", "in so many milliseconds"),
        setter("HEXPIREAT", TimeForm.EXAT, "unix-time-seconds", "at a Unix time"),
        setter(
            "HPEXPIREAT",
            TimeForm.PXAT,
            "unix-time-milliseconds",
            "at a Unix time in milliseconds"),
        getter("HTTL", "Tells how many seconds fields have left.")
            .tips("nondeterministic_output")
            .runs(call -> tell(call, TimeForm.EX)),
        getter("HPTTL", "Tells how many milliseconds fields have left.")
            .tips("nondeterministic_output")
            .runs(call -> tell(call, TimeForm.PX)),
        getter("HEXPIRETIME", "Tells the deadlines of fields as Unix times.")
            .runs(call -> tell(call, TimeForm.EXAT)),
        getter("HPEXPIRETIME", "Tells the deadlines of fields as Unix times in milliseconds.")
            .runs(call -> tell(call, TimeForm.PXAT)),
        named("HPERSIST", -5, "key " + FIELDS_SYNTAX, "Clears the deadlines of fields.")
            .flags(WRITE, FAST)
            .keys(KeySpec.at(1, RW, UPDATE))
            .runs(FieldExpiryCommands::persist));
  }

  private static Command setter(String name, TimeForm form, String amount, String when) {
    String syntax = "key " + amount + " [NX | XX | GT | LT] " + FIELDS_SYNTAX;
    return named(name, -6, syntax, "Has fields expire " + when + ".")
        .flags(WRITE, FAST)
        .keepsBooks()
        .keys(KeySpec.at(1, RW, UPDATE))
        .runs(call -> expire(call, form));
  }

  private static Command.Builder getter(String name, String summary) {
    return named(name, -5, "key " + FIELDS_SYNTAX, summary)
        .flags(READONLY, FAST)
        .keys(KeySpec.at(1, RO, ACCESS));
  }

  private static void expire(Call call, TimeForm form) {
    Entry entry = call.write(1, HASH);
    FieldRequest request = FieldRequest.ofExpire(call, form);
    long deadline = request.deadline;
    FieldChanges.requireRoomToRetime(call, entry, request);
    HashValue hash = entry.hash();
    BitSet changed = call.indexes();
    call.reply().array(request.end - request.first);
    for (int i = request.first; i < request.end; i++) {
      if (!hash.find(call.argument(i))) {
        call.reply().integer(REPLY_NO_FIELD);
      } else if (!request.replaces(hash.deadline())) {
        call.reply().integer(REPLY_UNMET);
      } else {
        FieldChanges.retime(call, entry, i, deadline);
        changed.set(i);
        call.reply().integer(FieldChanges.removes(call, deadline) ? REPLY_REMOVED : REPLY_DONE);
      }
    }
    FieldChanges.retimed(call, entry, changed, deadline);
  }

  private static void tell(Call call, TimeForm form) {
    HashValue hash = call.read(1, HASH).hash();
    int first = FieldRequest.firstWithoutOptions(call);
    call.reply().array(call.count() - first);
    for (int i = first; i < call.count(); i++) {
      long deadline = deadlineOrReply(hash, call.argument(i));
      call.reply().integer(deadline < 0 ? deadline : form.fieldAmount(call, deadline));
    }
  }

  private static void persist(Call call) {
    Entry entry = call.write(1, HASH);
    int first = FieldRequest.firstWithoutOptions(call);
    BitSet changed = call.indexes();
    call.reply().array(call.count() - first);
    for (int i = first; i < call.count(); i++) {
      long deadline = deadlineOrReply(entry.hash(), call.argument(i));
      if (deadline >= 0) {
        FieldChanges.retime(call, entry, i, NO_DEADLINE);
        changed.set(i);
      }
      call.reply().integer(deadline < 0 ? deadline : REPLY_DONE);
    }
    FieldChanges.retimed(call, entry, changed, NO_DEADLINE);
  }

  /** A field's deadline, or the negative reply that says why it has none. */
  private static long deadlineOrReply(HashValue hash, Bytes field) {
    if (!hash.find(field)) {
      return REPLY_NO_FIELD;
    }
    return hash.deadline() == NO_DEADLINE ? REPLY_NO_DEADLINE : hash.deadline();
  }
}
