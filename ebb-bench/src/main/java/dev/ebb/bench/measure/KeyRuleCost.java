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
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the same writes with and without key rules, and with and without a history of removals. */
@Command(name = "rules", description = "What key rules and EBB.WHY's history cost. Only for Ebb.")
public final class KeyRuleCost extends Rates {
  private static final String RULES = "key-rule";
  private static final String HISTORY = "removal-history";
  private static final int USUAL_HISTORY = 65_536;
  private static final int RULE_COUNT = 20;
  private static final String OK = "+OK\r\n";

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "500000",
      converter = OptionTypes.Count.class,
      description = "Keys that each case overwrites.")
  int keyCount;

  private record Setting(String label, String rules, int history) {}

  private record Comparison(Case base, Case other) {}

  private final List<Case> cases = new ArrayList<>();
  private final List<Comparison> comparisons = new ArrayList<>();
  private char nextFamily = 'a';

  @Override
  List<String> directives() {
    return List.of(RULES, HISTORY);
  }

  @Override
  Table measure(Session session) {
    List<Connection> connections = connect(session);
    Setting usual = new Setting("no rules", "", USUAL_HISTORY);
    compare(
        session,
        connections,
        () -> overwrite(session, "SET EX", "EX", DAY_SECONDS),
        usual,
        lastOfRules("max-ttl 7d"),
        lastOfRules("jitter 10%"));
    compare(
        session,
        connections,
        () -> overwrite(session, "SET"),
        usual,
        lastOfRules("default-ttl 1d"));
    compare(
        session,
        connections,
        () -> setAndDelete(session),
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

  private Workload overwrite(Session session, String name, Object... options) {
    Keys keys = session.keys(nextFamily++);
    byte[] value = Keys.value(VALUE_BYTES);
    Function<byte[], byte[]> set =
        key ->
            Request.of(Stream.concat(Stream.of("SET", key, value), Stream.of(options)).toArray());
    session.load(
        "loading " + Table.count(keyCount) + " keys", keyCount, i -> set.apply(keys.next()));
    return Workload.onIssuedKeys(name, keys, OK, set.apply(keys.name(0)));
  }

  private Workload setAndDelete(Session session) {
    Keys keys = session.keys(nextFamily++);
    return Workload.onNewKeys(
        "SET and DEL",
        keys,
        OK + ":1\r\n",
        Request.of("SET", keys.name(0), Keys.value(VALUE_BYTES)),
        Request.of("DEL", keys.name(0)));
  }

  private void compare(
      Session session,
      List<Connection> connections,
      Supplier<Workload> load,
      Setting base,
      Setting... others) {
    List<Case> baseCases = add(session, connections, load, base);
    for (Setting other : others) {
      List<Case> otherCases = add(session, connections, load, other);
      for (int i = 0; i < baseCases.size(); i++) {
        comparisons.add(new Comparison(baseCases.get(i), otherCases.get(i)));
      }
    }
  }

  /** Each setting has keys of its own, or every run would pay for undoing the one before. */
  private List<Case> add(
      Session session, List<Connection> connections, Supplier<Workload> load, Setting setting) {
    Runnable prepare = () -> apply(session, setting);
    prepare.run();
    List<Case> added =
        casesOf(connections, load.get()).stream()
            .map(
                each ->
                    new Case(
                        each.label() + ", " + setting.label(),
                        each.load(),
                        prepare,
                        new ArrayList<>()))
            .toList();
    cases.addAll(added);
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
