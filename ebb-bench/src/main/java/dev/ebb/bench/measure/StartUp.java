package dev.ebb.bench.measure;

import dev.ebb.bench.report.Progress;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Node;
import dev.ebb.bench.session.Nodes;
import dev.ebb.bench.session.Session;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times new servers: until they answer, and at the first use of each of some features. */
@Command(
    name = "start",
    description = "How soon a new server answers, and how long a first use takes.")
public final class StartUp extends StartsServers {
  private static final List<String> FIRST_USES =
      List.of(
          "SET string 1 EX 60",
          "LPUSH list element",
          "HSET hash field 1",
          "ZADD ranks 1 member",
          "XADD stream * field 1",
          "SORT list ALPHA",
          "DUMP hash",
          "EVAL return(cjson.encode(redis.call('GET',KEYS[1]))) 1 string",
          "CONFIG GET *",
          "INFO all",
          "BGSAVE");

  @Option(
      names = "--rounds",
      paramLabel = "N",
      defaultValue = "5",
      converter = OptionTypes.SmallCount.class,
      description = "Servers to time, after one that fills the caches of the file system.")
  int rounds;

  @Option(
      names = "--settle",
      paramLabel = "SECONDS",
      defaultValue = "2",
      converter = OptionTypes.Seconds.class,
      description = "Pause before the first use.")
  long settleMillis;

  @Override
  Table measure(Progress progress) {
    double[] startMillis = new double[rounds];
    double[] useMillis = new double[rounds];
    for (int round = -1; round < rounds; round++) {
      try (Nodes nodes = nodes(progress)) {
        Node node = nodes.startLone();
        startMillis[Math.max(0, round)] = node.startMicros() / 1e3;
        useMillis[Math.max(0, round)] = longestFirstUseMicros(nodes.open(node.endpoint())) / 1e3;
      }
    }
    return new Table("start", "value")
        .row("start until the first reply, ms", Table.number(Rounds.median(startMillis), 0))
        .row("longest first use of a feature, ms", Table.number(Rounds.median(useMillis), 1));
  }

  private long longestFirstUseMicros(Session session) {
    session.clock().sleep(settleMillis);
    long longest = 0;
    for (String request : FIRST_USES) {
      long startMicros = session.clock().micros();
      session.connection().call((Object[]) request.split(" ", -1));
      longest = Math.max(longest, session.clock().micros() - startMicros);
    }
    return longest;
  }
}
