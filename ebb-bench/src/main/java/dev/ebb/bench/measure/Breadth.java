package dev.ebb.bench.measure;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.ClosedLoop;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Jobs.Job;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/**
 * Runs many kinds of work on several servers. They take turns, so a change in the machine's speed
 * reaches them alike.
 */
@Command(
    name = "breadth",
    description =
        "Everyday commands and sizes, per second of CPU, against the fastest of some peers.")
public final class Breadth extends Measure {
  /** The requests are encoded ahead, and sent in a circle. */
  private static final int MAX_ENCODED_BYTES = 32 << 20;

  private static final int MAX_ENCODED_REQUESTS = 200_000;

  @Option(
      names = "--peers",
      paramLabel = "PORT",
      required = true,
      split = ",",
      converter = OptionTypes.Port.class,
      showDefaultValue = Visibility.NEVER,
      description = "The ports of the servers to compare with, on the same host.")
  List<Integer> peers = new ArrayList<>();

  @Option(
      names = "--only",
      paramLabel = "TEXT",
      showDefaultValue = Visibility.NEVER,
      description = "Run only the jobs whose names have this.")
  String only = "";

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      defaultValue = "3",
      converter = OptionTypes.Seconds.class,
      description = "Load before each job is timed on the first server. Peers get a tenth of it.")
  long warmUpMillis;

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      defaultValue = "0.5",
      converter = OptionTypes.Seconds.class,
      description = "Length of each turn.")
  long turnMillis;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "3",
      converter = OptionTypes.SmallCount.class,
      description = "Turns of each server at each job.")
  int rounds;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      defaultValue = "1",
      description = "Multiplies the number of keys, for servers with little memory.")
  double scale;

  @Override
  Table measure(Session session) {
    return withPeers(new LinkedHashMap<>(Map.of("port " + server.port, session)), peers);
  }

  private Table withPeers(Map<String, Session> servers, List<Integer> ports) {
    if (ports.isEmpty()) {
      return compare(servers);
    }
    try (Session peer = open(ports.get(0))) {
      servers.put("port " + ports.get(0), peer);
      return withPeers(servers, ports.subList(1, ports.size()));
    }
  }

  /** The first server is set against the others. */
  Table compare(Map<String, Session> byName) {
    List<Job> jobs = Jobs.all().stream().filter(job -> job.name().contains(only)).toList();
    if (jobs.isEmpty()) {
      throw new BenchException("no job has " + only + " in its name");
    }
    List<Session> servers = List.copyOf(byName.values());
    var table = new Table(cells("requests per CPU second", byName.keySet().stream(), "ratio"));
    double logSum = 0;
    for (Job job : jobs) {
      double[] rates = run(servers, job);
      double ratio = rates[0] / Arrays.stream(rates).skip(1).max().orElseThrow();
      logSum += Math.log(ratio);
      table.row(
          cells(
              job.name(),
              Arrays.stream(rates).mapToObj(rate -> Table.number(rate, 0)),
              Table.number(ratio, 2)));
    }
    String mean = Table.number(Math.exp(logSum / jobs.size()), 2);
    return table.row(cells("geometric mean", servers.stream().map(server -> ""), mean));
  }

  private static String[] cells(String first, Stream<String> middle, String last) {
    return Stream.of(Stream.of(first), middle, Stream.of(last))
        .flatMap(part -> part)
        .toArray(String[]::new);
  }

  /** Returns each server's median rate. */
  private double[] run(List<Session> servers, Job job) {
    List<Case> cases = new ArrayList<>();
    List<Connection> connections = new ArrayList<>();
    for (Session server : servers) {
      Workload workload = fill(server, job);
      List<Connection> own = Stream.generate(server::connect).limit(job.connections()).toList();
      connections.addAll(own);
      ClosedLoop.run(
          own, workload, job.pipeline(), cases.isEmpty() ? warmUpMillis : warmUpMillis / 10);
      cases.add(
          new Case(job.name(), () -> ClosedLoop.run(own, workload, job.pipeline(), turnMillis)));
    }
    for (int turn = 0; turn < rounds * servers.size(); turn++) {
      Case next = cases.get(turn % servers.size());
      next.runs().add(Rounds.runOnce(servers.get(turn % servers.size()), next));
    }
    connections.forEach(Connection::close);
    servers.forEach(server -> server.delete(server.keys('k')));
    return cases.stream()
        .mapToDouble(
            each ->
                Rounds.median(each.runs().stream().mapToDouble(Rounds.Run::perCpuSecond).toArray()))
        .toArray();
  }

  private Workload fill(Session server, Job job) {
    Keys keys = server.keys('k');
    byte[] target = keys.next();
    int count = (int) Math.max(1, job.keys() * scale);
    server.load(job.name(), count, i -> encode(job.fill(), keys::next, target));
    var random = new SplittableRandom(1);
    List<byte[]> requests = new ArrayList<>();
    long bytes = 0;
    while (requests.size() < Math.min(MAX_ENCODED_REQUESTS, 4L * count)
        && bytes < MAX_ENCODED_BYTES) {
      byte[] request = encode(job.request(), () -> keys.name(1 + random.nextInt(count)), target);
      requests.add(request);
      bytes += request.length;
    }
    return Workload.cycling(job.name(), requests);
  }

  private static byte[] encode(List<String> words, Supplier<byte[]> key, byte[] target) {
    return Request.of(
        words.stream()
            .map(
                word ->
                    word.equals(Jobs.KEY) ? key.get() : word.equals(Jobs.TARGET) ? target : word)
            .toArray());
  }
}
