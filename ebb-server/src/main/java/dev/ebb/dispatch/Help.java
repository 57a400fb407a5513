package dev.ebb.dispatch;

import dev.ebb.resp.ReplyWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Derives a container's HELP from the declarations of its subcommands. */
public final class Help {
  private static final String SUMMARY = "Lists these subcommands.";

  private Help() {}

  /** The subcommands of one container, and after them a HELP with these ACL categories. */
  public static List<Command> addedTo(List<Command> subcommands, Category... categories) {
    String first = subcommands.get(0).name();
    String container = first.substring(0, first.indexOf('|'));
    List<Command> all = new ArrayList<>(subcommands);
    all.add(
        Command.named(container + "|help")
            .arity(2)
            .flags(Flag.LOADING, Flag.STALE)
            .categories(categories)
            .doc("", SUMMARY)
            .runs(call -> reply(call.reply(), container, all)));
    return all;
  }

  private static void reply(ReplyWriter reply, String container, List<Command> subcommands) {
    reply.array(1 + 2L * subcommands.size());
    reply.status(container.toUpperCase(Locale.ROOT) + " takes one of these subcommands:");
    for (Command subcommand : subcommands) {
      String name = subcommand.name().substring(container.length() + 1).toUpperCase(Locale.ROOT);
      reply.status((name + " " + subcommand.syntax()).strip());
      reply.status("    " + subcommand.summary());
    }
  }
}
