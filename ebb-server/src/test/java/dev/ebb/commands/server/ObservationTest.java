package dev.ebb.commands.server;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.error;
import static dev.ebb.testing.Resp.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MONITOR, SLOWLOG, and the statistics of commands. */
final class ObservationTest {
  private static final String FROM_CLIENT = "1800000000.000000 [0 127.0.0.1:50001] ";

  @AutoClose private final TestServer server = new TestServer();
  private final TestClient client = server.connect();
  private final TestClient monitor = server.connect();

  private List<Object> slowWords() {
    return Replies.list(client.run("SLOWLOG", "GET", -1)).stream()
        .map(item -> Replies.list(item).get(3))
        .toList();
  }

  @Test
  void monitorSeesWhatRunsInOrder() {
    assertThat(monitor.run("MONITOR")).isEqualTo(OK);
    client.send("MULTI\nSET a \"\\x00\\n\\\"\"\nCONFIG GET hz\nEXEC\nNOPE\n");
    client.replies();
    client.run("ECHO", "\n".repeat(100_000));

    assertThat(monitor.replies())
        .containsExactly(
            status(FROM_CLIENT + "\"MULTI\""),
            status(FROM_CLIENT + "\"SET\" \"a\" \"\\x00\\n\\\"\""),
            status(FROM_CLIENT + "\"EXEC\""),
            status(FROM_CLIENT + "\"ECHO\" \"" + "\\n".repeat(100_000) + "\""));
    assertThat(monitor.run("GET", "a"))
        .isEqualTo(error("ERR Replica can't interact with the keyspace"));
    assertThat(monitor.run("RESET")).isEqualTo(status("RESET"));
    client.run("PING");
    assertThat(monitor.replies()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "AUTH hunter2",
        "AUTH default hunter2 more",
        "HELLO 2 AUTH default hunter2",
        "HELLO 9 nonsense auth default hunter2",
        "CONFIG SET hz 10 masterauth hunter2",
        "CONFIG SET requirepas hunter2",
        "CONFIG SET hz requirepass hunter2"
      })
  void passwordIsShownNowhere(String request) {
    client.run("CONFIG", "SET", "slowlog-log-slower-than", 0);
    monitor.run("MONITOR");
    client.send(request + "\n");
    client.replies();
    assertThat(slowWords().toString() + monitor.replies())
        .contains("(redacted)")
        .doesNotContain("hunter2");
  }

  @Test
  void slowLogKeepsTheLatestSlowCommandsAbridged() {
    client.send("CLIENT SETNAME me\nCONFIG SET slowlog-max-len 2 slowlog-entry-max-argc 3\n");
    client.replies();
    server.clock().chargePerReading(Duration.ofMillis(10));
    client.run("PING");
    client.run("ECHO", "x".repeat(130));
    client.run("EXISTS", "a", "b", "c");
    server.clock().chargePerReading(Duration.ZERO);

    assertThat(slowWords())
        .containsExactly(
            List.of("EXISTS", "a", "... (2 more arguments)"),
            List.of("ECHO", "x".repeat(128) + "... (2 more bytes)"));
    assertThat(Replies.list(Replies.list(client.run("SLOWLOG", "GET", 1)).get(0)))
        .startsWith(2L, 1_800_000_000L, 10_000L)
        .endsWith("127.0.0.1:50001", "me");
    client.run("SLOWLOG", "RESET");
    assertThat(client.run("SLOWLOG", "LEN")).isEqualTo(0L);
  }

  @Test
  void slowLogIsBoundedInBytes() {
    client.run(
        "CONFIG", "SET", "slowlog-log-slower-than", 0, "slowlog-entry-max-string-len", 1 << 30);
    IntStream.range(0, 100).forEach(unused -> client.run("EXISTS", "k".repeat(200_000)));
    assertThat((Long) client.run("SLOWLOG", "LEN")).isBetween(20L, 32L);
  }

  @Test
  void callsErrorsAndLatenciesAreCounted() {
    server.clock().chargePerReading(Duration.ofNanos(3000));
    client.send("SET a x\nINCR a\nINCR b\nINCR\nNOPE\nMULTI\nINCR a\nEXEC\n");
    client.replies();

    assertThat(Replies.infoFields(client.run("INFO", "all")))
        .containsEntry(
            "cmdstat_incr", "calls=3,usec=9,usec_per_call=3.00,rejected_calls=1,failed_calls=2")
        .containsEntry(
            "cmdstat_exec", "calls=1,usec=6,usec_per_call=6.00,rejected_calls=0,failed_calls=0")
        .containsEntry("errorstat_ERR", "count=4")
        .containsEntry("latency_percentiles_usec_set", "p50=3.007,p99=3.007,p99.9=3.007");
    assertThat(client.run("LATENCY", "HISTOGRAM", "INCR", "get"))
        .isEqualTo(List.of("incr", List.of("calls", 3L, "histogram_usec", List.of(4L, 3L))));

    client.run("CONFIG", "RESETSTAT");
    assertThat(Replies.infoFields(client.run("INFO", "commandstats", "errorstats")))
        .containsOnlyKeys("cmdstat_config|resetstat");
  }

  @Test
  void callsThatShareALapAreAllCounted() {
    client.send("GET a\n" + Resp.encode("GET", "a").repeat(100));
    client.replies();

    assertThat(client.run("INFO", "commandstats")).asString().contains("cmdstat_get:calls=101,");
    assertThat(
            server
                .state()
                .tallyOf(server.state().commands.find(Bytes.ofLatin1("GET")))
                .latencyNanos()
                .getTotalCount())
        .isEqualTo(101);
  }
}
