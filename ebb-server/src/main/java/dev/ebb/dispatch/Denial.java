package dev.ebb.dispatch;

import dev.ebb.acl.Selector;
import dev.ebb.acl.User;
import dev.ebb.resp.Request;
import dev.ebb.stats.Counter;
import dev.ebb.text.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why a user may not make a request.
 *
 * @param index the argument that is the key or the channel
 */
public record Denial(Reason reason, int index) {
  /** In the order in which they are looked for. */
  enum Reason {
    COMMAND(Counter.ACL_ACCESS_DENIED_CMD, "execute the command or subcommand"),
    KEY(Counter.ACL_ACCESS_DENIED_KEY, "touch the specified keys"),
    CHANNEL(Counter.ACL_ACCESS_DENIED_CHANNEL, "access one of the channels used as arguments");

    final Counter counter;
    final String deed;

    Reason(Counter counter, String deed) {
      this.counter = counter;
      this.deed = deed;
    }
  }

  private static final Denial OF_COMMAND = new Denial(Reason.COMMAND, 0);

  /**
   * Null if any selector allows the request. Otherwise the denial of the one that came furthest.
   */
  public static @Nullable Denial of(User user, Command command, Request request) {
    Denial furthest = OF_COMMAND;
    List<Selector> selectors = user.rules().selectors();
    for (int i = 0; i < selectors.size(); i++) {
      Denial denial = by(selectors.get(i), command, request);
      if (denial == null) {
        return null;
      }
      int order = denial.reason.compareTo(furthest.reason);
      if (order > 0 || (order == 0 && denial.index > furthest.index)) {
        furthest = denial;
      }
    }
    return furthest;
  }

  static @Nullable Denial by(Selector selector, Command command, Request request) {
    if (!selector.allowsCommand(command.number())
        && !command.has(Flag.NO_AUTH)
        && !(request.count() > 1
            && selector.allowsCommandWith(command.number(), request.argument(1)))) {
      return OF_COMMAND;
    }
    Denial ofKey =
        selector.allowsEveryKey(Selector.READ | Selector.WRITE)
            ? null
            : ofKeys(selector, command, request);
    return ofKey != null ? ofKey : ofChannels(selector, command.channels(), request);
  }

  private static @Nullable Denial ofKeys(Selector selector, Command command, Request request) {
    for (KeySpec spec : command.keys()) {
      int uses = permissionsFor(command.usesOf(spec, request));
      int end = spec.namesKeys() ? Math.min(spec.end(request), request.count()) : 0;
      for (int i = spec.first(request); i < end; i += spec.step()) {
        if (!selector.allowsKey(request.argument(i), uses)) {
          return new Denial(Reason.KEY, i);
        }
      }
    }
    return null;
  }

  private static int permissionsFor(List<KeySpec.Use> uses) {
    boolean writes =
        uses.contains(KeySpec.Use.INSERT)
            || uses.contains(KeySpec.Use.UPDATE)
            || uses.contains(KeySpec.Use.DELETE);
    return (uses.contains(KeySpec.Use.ACCESS) ? Selector.READ : 0) | (writes ? Selector.WRITE : 0);
  }

  private static @Nullable Denial ofChannels(
      Selector selector, Command.Channels channels, Request request) {
    int end =
        switch (channels) {
          case NONE -> 1;
          case FIRST -> 2;
          case ALL, PATTERNS -> request.count();
        };
    for (int i = 1; i < end; i++) {
      if (channels == Command.Channels.PATTERNS
          ? !selector.allowsChannelPattern(request.argument(i))
          : !selector.allowsChannel(request.argument(i))) {
        return new Denial(Reason.CHANNEL, i);
      }
    }
    return null;
  }

  /** The command, key or channel that was denied. */
  String object(Command command, Request request) {
    return reason == Reason.COMMAND ? command.name() : AccessControl.kept(request.argument(index));
  }

  /** What the client is told. It names no key, since errors end up in applications' logs. */
  String brief(User user, Command command, Request request) {
    return reason == Reason.COMMAND
        ? inFull(user, command, request)
        : "No permissions to access a " + noun();
  }

  public String inFull(User user, Command command, Request request) {
    return "User %s has no permissions to %s the '%s' %s"
        .formatted(
            user.name(),
            reason == Reason.COMMAND ? "run" : "access",
            object(command, request),
            noun());
  }

  String noun() {
    return Words.lowerCase(reason);
  }
}
