package dev.ebb.bench.measure;

import dev.ebb.bench.report.Chart;
import dev.ebb.bench.report.Progress;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Node;
import dev.ebb.bench.session.Nodes;
import dev.ebb.bench.session.Session;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Runs the other measures on new servers, Ebb's and its peers', for all published figures. */
@Command(
    name = "compare",
    description = "Runs all measures on Ebb and its peers, and draws the chart.",
    sortOptions = false,
    sortSynopsis = false)
public final class Compare implements Runnable {
  private static final String EBB = "Ebb";

  /** Who takes a step. */
  private enum Field {
    ALL,
    /** All are up at once, for the speeds. */
    ALL_IN_TURNS,
    /** For the long ones. */
    FIRST_PEER_TOO,
    EBB_ALONE
  }

  /** A measure's command line, and the directives that its server starts with. */
  private record Step(String name, Field field, String arguments, List<String> flags) {
    Step(String name, Field field, String arguments, String... flags) {
      this(name, field, arguments, List.of(flags));
    }
  }

  private static final List<Step> STEPS =
      List.of(
          new Step("lag", Field.ALL, "lag"),
          new Step("storm", Field.ALL, "storm"),
          new Step("memory", Field.ALL, "memory"),
          new Step("churn", Field.ALL, "churn"),
          new Step("start", Field.ALL, "start"),
          new Step("throughput", Field.ALL_IN_TURNS, "throughput"),
          new Step("io-threads", Field.EBB_ALONE, "throughput --pipelines 1", "--io-threads", "2"),
          new Step("breadth", Field.ALL_IN_TURNS, "breadth"),
          new Step("eviction", Field.ALL_IN_TURNS, "eviction --pipelines 32"),
          new Step(
              "adaptive", Field.EBB_ALONE, "eviction --pipelines 32 --policy allkeys-adaptive"),
          new Step("cache-aside", Field.ALL, "cache-aside"),
          new Step("collections", Field.ALL_IN_TURNS, "collections"),
          new Step("scripts", Field.ALL_IN_TURNS, "scripts --pipelines 32"),
          new Step("persistence", Field.FIRST_PEER_TOO, "persistence --pipelines 32"),
          new Step("replication", Field.FIRST_PEER_TOO, "replication --pipelines 32"),
          new Step("cluster", Field.FIRST_PEER_TOO, "cluster"),
          new Step("shards", Field.EBB_ALONE, "cluster --parts shards"),
          new Step("rules", Field.EBB_ALONE, "rules --pipelines 32 --duration 0.2 --rounds 15"),
          new Step("groups", Field.EBB_ALONE, "groups --pipelines 32 --duration 1 --rounds 7"),
          new Step("keys", Field.EBB_ALONE, "growth --of KEYS --count 30000000"),
          new Step("members", Field.EBB_ALONE, "growth --of MEMBERS --count 10000000"),
          new Step("connections", Field.EBB_ALONE, "growth --of CONNECTIONS --count 9990"),
          new Step("strategies", Field.EBB_ALONE, "strategies"));

  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it
  CommandSpec spec;

  @Mixin StartOptions start = new StartOptions();

  @Option(
      names = "--peer",
      paramLabel = "NAME=COMMAND",
      required = true,
      description = "Another server's name, and its command as for --start. May be repeated.")
  Map<String, String> peers = new LinkedHashMap<>();

  @Option(
      names = "--values",
      paramLabel = "FILE",
      description = "The values for cache-aside, which is left out without them.")
  @Nullable Path values;

  @Option(
      names = "--chart",
      paramLabel = "FILE",
      description = "Where to draw the steps lag, storm, memory and churn, as SVG.")
  @Nullable Path chart;

  @Option(
      names = "--only",
      paramLabel = "STEP",
      split = ",",
      completionCandidates = StepNames.class,
      description = "Take only these of: ${COMPLETION-CANDIDATES}.")
  List<String> only = new ArrayList<>();

  @Option(
      names = "--with",
      paramLabel = "STEP=OPTIONS",
      description = "More options for a step's measure, such as 'memory=--keys 1000'.")
  Map<String, String> moreOptions = new LinkedHashMap<>();

  static final class StepNames implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return STEPS.stream().map(Step::name).iterator();
    }
  }

  @Override
  public void run() {
    List<Step> steps = chosenSteps();
    // A mistake should show now, and not after half an hour.
    steps.forEach(step -> parse(step, start.command));
    String lastCharted =
        steps.stream()
            .map(Step::name)
            .filter(Chart.MEASURES::contains)
            .reduce("", (earlier, later) -> later);
    Map<String, Table> results = new HashMap<>();
    PrintWriter out = spec.commandLine().getOut();
    for (Step step : steps) {
      spec.commandLine().getErr().println("== " + step.name());
      Table table = take(step);
      results.put(step.name(), table);
      out.print("## " + step.name() + "\n\n" + table + "\n");
      out.flush();
      if (chart != null && step.name().equals(lastCharted)) {
        Chart.write(results, chart);
      }
    }
  }

  private List<Step> chosenSteps() {
    List<String> names = STEPS.stream().map(Step::name).toList();
    for (String name : Stream.concat(only.stream(), moreOptions.keySet().stream()).toList()) {
      if (!names.contains(name)) {
        throw new ParameterException(spec.commandLine(), "there is no step " + name);
      }
    }
    if (peers.containsKey(EBB)) {
      throw new ParameterException(spec.commandLine(), "a --peer needs another name than " + EBB);
    }
    return STEPS.stream()
        .filter(
            step ->
                only.isEmpty()
                    ? values != null || !step.name().equals("cache-aside")
                    : only.contains(step.name()))
        .toList();
  }

  private Object parse(Step step, String command) {
    String line = step.arguments() + " " + moreOptions.getOrDefault(step.name(), "");
    List<String> words = new ArrayList<>(List.of(line.strip().split(" +", -1)));
    words.addAll(List.of("--port", "" + start.port));
    switch (words.get(0)) {
      case "start", "cluster" -> words.addAll(List.of("--start", command));
      case "replication" -> words.addAll(List.of("--replica-port", "" + (start.port + 1)));
      case "cache-aside" ->
          words.addAll(values == null ? List.of() : List.of("--values", values.toString()));
      case "breadth" ->
          IntStream.rangeClosed(1, peers.size())
              .forEach(i -> words.addAll(List.of("--peers", "" + (start.port + i))));
      default -> {}
    }
    // Options keep their values, so each run needs a command line of its own.
    var bench = new CommandLine(spec.root().userObject());
    return bench
        .setErr(spec.commandLine().getErr())
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOverwrittenOptionsAllowed(true)
        .parseArgs(words.toArray(String[]::new))
        .subcommand()
        .commandSpec()
        .userObject();
  }

  private Table take(Step step) {
    Map<String, String> commands = new LinkedHashMap<>(Map.of(EBB, start.command));
    peers.entrySet().stream()
        .limit(
            switch (step.field()) {
              case ALL, ALL_IN_TURNS -> peers.size();
              case FIRST_PEER_TOO -> 1;
              case EBB_ALONE -> 0;
            })
        .forEach(peer -> commands.put(peer.getKey(), peer.getValue()));
    if (step.field() == Field.ALL_IN_TURNS) {
      return takeInTurns(step, commands);
    }
    Map<String, Table> tables = new LinkedHashMap<>();
    commands.forEach((name, command) -> tables.put(name, takeAlone(step, command)));
    return tables.size() == 1 ? tables.values().iterator().next() : Table.sideBySide(tables);
  }

  private Table takeAlone(Step step, String command) {
    Object parsed = parse(step, command);
    if (parsed instanceof StartsServers measure) {
      return measure.take();
    }
    var measure = (Measure) parsed;
    try (var nodes = new Nodes(command, start.port, progress())) {
      Node node = nodes.startLone(step.flags().toArray(String[]::new));
      if (measure instanceof Replication) {
        nodes.startLone();
      } else if (measure instanceof Saving saving) {
        saving.restartBy(node);
      }
      return measure.measure(nodes.open(node.endpoint(), measure.directives()));
    }
  }

  private Table takeInTurns(Step step, Map<String, String> commands) {
    try (var nodes = new Nodes(start.command, start.port, progress())) {
      var first = (Measure) parse(step, start.command);
      Map<String, Session> servers = new LinkedHashMap<>();
      commands.forEach(
          (name, command) ->
              servers.put(
                  name, nodes.open(nodes.startOther(command).endpoint(), first.directives())));
      if (first instanceof Breadth breadth) {
        return breadth.compare(servers);
      }
      Map<String, Function<Runnable, Table>> tasks = new LinkedHashMap<>();
      servers.forEach(
          (name, session) -> {
            var measure = (Measure) parse(step, start.command);
            tasks.put(
                name,
                passTurn -> {
                  session.shareTurns(passTurn);
                  return measure.measure(session);
                });
          });
      return Table.sideBySide(new Interleaving().run(tasks));
    }
  }

  private Progress progress() {
    return new Progress(spec.commandLine().getErr(), System::nanoTime);
  }
}
