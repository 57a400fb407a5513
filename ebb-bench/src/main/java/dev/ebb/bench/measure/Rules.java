package dev.ebb.bench.measure;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.measure.Rounds.Run;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the same writes with and without key rules, and with and without a history of removals. */
@Command(name = "rules", description = "What key rules and EBB.WHY's history cost. Only for Ebb.")
public final class Rules extends Rates {
  private static final String RULES = "key-rule";
  private static final String HISTORY = "removal-history";
  private static final int USUAL_HISTORY = 65_536;
  private static final int RULE_COUNT = 20;
  private static final String OK = "+OK\r\n";

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "1000000",
      converter = Values.Count.class,
      description = "Keys that are overwritten.")
  int keyCount;

  private record Setting(String label, String rules, int history) {}

  private record Comparison(Case base, Case other) {}

  private final List<Case> cases = new ArrayList<>();
  private final List<Comparison> comparisons = new ArrayList<>();

  @Override
  List<String> directives() {
    return List.of(RULES, HISTORY);
  }

  @Override
  Table measure(Session session) {
    Setting usual = new Setting("no rules", "", USUAL_HISTORY);
    apply(session, usual);
    List<Connection> connections = connect(session);
    byte[] value = Keys.value(VALUE_BYTES);
    Keys timed = loadLongLived(session, keyCount);
    Keys plain = session.keys('p');
    session.load(
        "loading keys without a TTL", keyCount, i -> Request.of("SET", plain.next(), value));
    Keys brief = session.keys('b');

    compare(
        session,
        connections,
        Workload.overwrite(timed, value, DAY_SECONDS),
        usual,
        lastOfRules("max-ttl 7d"),
        lastOfRules("jitter 10%"));
    compare(
        session,
        connections,
        Workload.onIssuedKeys("SET", plain, OK, Request.of("SET", plain.name(0), value)),
        usual,
        lastOfRules("default-ttl 1d"));
    compare(
        session,
        connections,
        Workload.onNewKeys(
            "SET and DEL",
            brief,
            OK + ":1\r\n",
            Request.of("SET", brief.name(0), value),
            Request.of("DEL", brief.name(0))),
        new Setting("no history", "", 0),
        new Setting("history", "", USUAL_HISTORY));
    Rounds.takeTurns(session, rounds, cases);

    var table = new Table("rules", "ops per CPU second", "without", "loss, %");
    for (Comparison each : comparisons) {
      table.row(
          each.other().label(),
          each.other().median(Run::perCpuSecond),
          each.base().median(Run::perCpuSecond),
          Table.number(lossPercent(each.base().runs(), each.other().runs()), 1));
    }
    return table;
  }

  /** The keys meet the last rule. The others have to be tried to a key's end. */
  private static Setting lastOfRules(String options) {
    String others =
        IntStream.range(1, RULE_COUNT)
            .mapToObj(i -> (i % 2 == 0 ? "app%d:*" : "*:part%d:*").formatted(i) + " max-ttl 1h ; ")
            .collect(Collectors.joining());
    return new Setting(RULE_COUNT + " rules, " + options, others + "* " + options, USUAL_HISTORY);
  }

  private void compare(
      Session session,
      List<Connection> connections,
      Workload load,
      Setting base,
      Setting... others) {
    for (int pipeline : pipelines) {
      Case baseCase = add(session, caseOf(connections, load, pipeline), base);
      for (Setting other : others) {
        Case otherCase = add(session, caseOf(connections, load, pipeline), other);
        comparisons.add(new Comparison(baseCase, otherCase));
      }
    }
  }

  private Case add(Session session, Case plain, Setting setting) {
    Case added =
        new Case(
            plain.label() + ", " + setting.label(),
            () -> {
              apply(session, setting);
              return plain.load().getAsLong();
            });
    cases.add(added);
    return added;
  }

  private static void apply(Session session, Setting setting) {
    session.configure(RULES, setting.rules());
    session.configure(HISTORY, setting.history());
  }

  /** Runs of the same round are compared, since the machine's speed drifts. */
  static double lossPercent(List<Run> base, List<Run> other) {
    return Rounds.median(
        IntStream.range(0, base.size())
            .mapToDouble(i -> 100 * (1 - other.get(i).perCpuSecond() / base.get(i).perCpuSecond()))
            .toArray());
  }
}
