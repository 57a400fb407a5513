package dev.ebb.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bench.report.Progress;
import dev.ebb.bench.session.Node;
import dev.ebb.bench.session.Nodes;
import dev.ebb.bench.testing.Redis;
import dev.ebb.bench.testing.Tables;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The measures that start servers, at a tiny size, and what {@code preflight} says of a cluster.
 */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class ClusterTest {
  private static final int PORTS = 4;

  /** Below the range from which the kernel draws the ports of outgoing connections. */
  private final int first =
      IntStream.iterate(
              12_000 + (int) (ProcessHandle.current().pid() % 1000) * PORTS, port -> port + PORTS)
          .filter(ClusterTest::areFreeFrom)
          .findFirst()
          .orElseThrow();

  private static boolean areFreeFrom(int start) {
    return IntStream.range(start, start + PORTS)
        .allMatch(port -> isFree(port) && isFree(port + 10_000));
  }

  private static boolean isFree(int port) {
    try (var probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      return probe.isBound();
    } catch (IOException taken) {
      return false;
    }
  }

  private Outcome measure(String options) {
    return Outcome.ofBench(
        "cluster --port %d --start %s --redis-cli %s %s"
            .formatted(
                first,
                Redis.program("redis", "redis-server"),
                Redis.program("redis", "redis-cli"),
                options));
  }

  @Test
  void everyDefaultPartGivesFiguresAndNoServerIsLeft() {
    Outcome outcome =
        measure(
            "--keys 100 --duration 0.02 --rounds 1 --memory-keys 1000 --settle 0.01"
                + " --node-timeout 1 --kills 2 --reshard-keys 200 --reshard-slots 16");

    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(Tables.column(outcome.out(), 1))
        .hasSize(14)
        .containsKeys(
            "GET, node over lone",
            "SET EX per CPU second, node",
            "resident bytes per key, lone",
            "used_memory bytes per key, node",
            "kill -9 to first write, median, s",
            "reshard 200 keys, first time, s",
            "reshard 200 keys, second time, s")
        .allSatisfy((label, figure) -> assertThat(Tables.number(figure)).isNotNegative());
    assertThat(areFreeFrom(first)).isTrue();
  }

  private Outcome compare(String... options) {
    return Outcome.ofBench(
        Stream.concat(
                Stream.of(
                    "compare",
                    "--port=" + first,
                    "--start=" + Redis.program("redis", "redis-server"),
                    "--peer=<Valkey & co>=" + Redis.program("valkey", "valkey-server")),
                Stream.of(options))
            .toList());
  }

  @Test
  void aComparisonHasAColumnAndABarForEachServer(@TempDir Path folder) throws Exception {
    Path chart = folder.resolve("chart.svg");
    String brief = " --duration 0.02 --rounds 1";
    Outcome outcome =
        compare(
            "--chart=" + chart,
            "--only=memory,start,throughput,breadth,persistence,replication",
            "--with=memory=--keys 1000 --settle 0.01",
            "--with=start=--rounds 1 --settle 0.01",
            "--with=breadth=--only INCR --scale 0.001 --warm-up 0.01" + brief,
            "--with=throughput=--keys 100 --pipelines 2" + brief,
            "--with=persistence=--keys 1000" + brief,
            "--with=replication=--keys 1000 --expiring 100" + brief);

    assertThat(outcome.status()).as(outcome.err()).isZero();
    assertThat(outcome.out().replaceAll(" +", " "))
        .contains("| memory | Ebb | <Valkey & co> |", "| keys | 1,000 | 1,000 |")
        .contains("| requests per CPU second | Ebb | <Valkey & co> | ratio |")
        .containsPattern("first reply, ms \\| \\d+ \\| \\d+ \\|")
        .containsPattern("start and load, s \\| [\\d.]+; [\\d.]+ \\| [\\d.]+; [\\d.]+ \\|")
        .containsPattern("fresh keys, pipeline 2 \\| [\\d,n/a]+ \\| [\\d,n/a]+ \\|")
        .contains("| resyncs when 100 keys expire together | 0 | 0 |");
    assertThat(
            DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(chart.toFile())
                .getDocumentElement()
                .getTextContent())
        .containsSubsequence("Resident bytes per key", "Ebb", "<Valkey & co>");
    assertThat(areFreeFrom(first)).isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "--only=lack, there is no step lack",
    "--with=strategies=--nothing, --nothing",
    "--only=cache-aside, --values"
  })
  void aComparisonRefusesAMistakeBeforeItStartsAServer(String option, String words) {
    Outcome outcome = compare(option);
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).contains(words).doesNotContain("starting");
  }

  @ParameterizedTest
  @CsvSource({"redis, 0, only this node was checked", "valkey, 1, not one of Valkey"})
  void preflightTellsWhetherAClusterCanMove(String server, int status, String words) {
    var silence = new Progress(new PrintWriter(Writer.nullWriter()), () -> 0);
    try (var nodes =
        new Nodes(Redis.program(server, server + "-server").toString(), first, silence)) {
      Node node = nodes.startMember();
      node.call("CLUSTER", "NODES");
      node.call("READONLY");

      Outcome outcome = Outcome.ofBench("preflight --port " + first);

      assertThat(outcome.out()).contains(words).doesNotContain("cluster-enabled", "Ebb lacks");
      assertThat(outcome.status()).isEqualTo(status);
    }
  }

  @Test
  void aServerThatDoesNotStartIsReported() {
    Outcome outcome = measure("--parts shards");

    assertThat(outcome.status()).isOne();
    assertThat(outcome.err())
        .containsPattern("the --start command ended with status 1: .*directive");
  }

  @Test
  void aPortThatIsTakenIsLeftAlone() throws IOException {
    try (var other = new ServerSocket(first, 1, InetAddress.getLoopbackAddress())) {
      assertThat(measure("--parts speed").err())
          .contains("port " + other.getLocalPort() + " is not free");
    }
  }
}
