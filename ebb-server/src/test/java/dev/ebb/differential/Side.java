package dev.ebb.differential;

import dev.ebb.commands.Commands;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.CommandTable;
import dev.ebb.dispatch.Flag;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.testing.Resp;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One of the two servers, with a client and a subscriber to all keyspace notifications. */
final class Side {
  private static final CommandTable COMMANDS = Commands.table();
  private static final Pattern COUNTERS =
      Pattern.compile("(keyspace_hits|keyspace_misses|expired_keys):\\d+");

  /** Sends requests, the last of which has a reply that tells the end, and returns all replies. */
  @FunctionalInterface
  interface Link {
    List<Object> exchange(String requests, Predicate<Object> isLast);
  }

  /** All that can be seen of one request. */
  record Outcome(List<Object> replies, List<String> events, List<String> counters) {
    Object lastReply() {
      return replies.get(replies.size() - 1);
    }
  }

  private final Link client;
  private final Link subscriber;

  Side(Link client, Link subscriber, int protocol) {
    this.client = client;
    this.subscriber = subscriber;
    client.exchange(Resp.encode("HELLO", protocol), reply -> true);
    subscriber.exchange(Resp.encode("PSUBSCRIBE", "*"), reply -> true);
  }

  /** Runs a request. A scan is followed to its end, and its reply is then all that it met. */
  Outcome run(List<String> request) {
    Outcome outcome = runOnce(request);
    String name = AllowedDifferences.name(request);
    if (!name.endsWith("SCAN") || !(outcome.lastReply() instanceof List)) {
      return outcome;
    }
    List<String> next = new ArrayList<>(request);
    List<?> page = (List<?>) outcome.lastReply();
    Set<Object> keys = new HashSet<>(AllowedDifferences.items(request, page.get(1)));
    while (!page.get(0).equals("0")) {
      next.set(name.equals("SCAN") ? 1 : 2, (String) page.get(0));
      page = (List<?>) runOnce(next).lastReply();
      keys.addAll(AllowedDifferences.items(request, page.get(1)));
    }
    if (!name.equals("SCAN")) {
      runOnce(List.of("CONFIG", "RESETSTAT")); // Each page was a hit, and their numbers differ.
    }
    return new Outcome(List.of(new ArrayList<>(keys)), outcome.events(), outcome.counters());
  }

  /** In a transaction a blocking command answers at once, so neither clock has to move. */
  private Outcome runOnce(List<String> request) {
    Command command = COMMANDS.find(Bytes.ofLatin1(request.get(0)));
    return runTogether(
        command != null && command.has(Flag.BLOCKING)
            ? List.of(List.of("MULTI"), request, List.of("EXEC"))
            : List.of(request));
  }

  /** Runs requests with nothing in between, as a transaction needs. */
  Outcome runTogether(List<List<String>> requests) {
    String frames =
        requests.stream().map(each -> Resp.encode(each.toArray())).collect(Collectors.joining());
    List<Object> replies =
        client.exchange(
            frames + Resp.encode("INFO", "stats"),
            reply -> String.valueOf(reply).contains("# Stats"));
    String info = replies.remove(replies.size() - 1).toString();
    List<String> counters =
        COUNTERS.matcher(info).results().map(MatchResult::group).sorted().toList();

    List<Object> messages =
        subscriber.exchange(Resp.encode("PING"), reply -> ((List<?>) reply).get(0).equals("pong"));
    messages.remove(messages.size() - 1);
    return new Outcome(replies, messages.stream().map(String::valueOf).toList(), counters);
  }
}
