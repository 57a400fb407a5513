package dev.ebb.clients;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.Resp;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis's own programs work unchanged. */
class ToolsTest {
  private static final int TIMEOUT_SECONDS = 120;

  @AutoClose private final LoopbackServer server = new LoopbackServer();
  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"-2", "-3"})
  void cliRunsCommands(String protocol) throws Exception {
    assertThat(cli("SET greeting \"good day\" EX 60\nTTL greeting\nGET greeting\n", protocol))
        .containsExactly("OK", "60", "good day");
  }

  @Test
  void cliPipesAndScans() throws Exception {
    List<String> keys = IntStream.range(0, 5000).mapToObj(i -> "key:" + i).toList();
    String writes =
        keys.stream().map(key -> Resp.encode("SET", key, "value")).collect(Collectors.joining());

    assertThat(cli(writes, "--pipe")).endsWith("errors: 0, replies: 5000");
    assertThat(new HashSet<>(cli("", "--scan"))).isEqualTo(Set.copyOf(keys));
    assertThat(cli("", "--scan", "--pattern", "key:499?")).hasSize(10);
  }

  /** With a line of input, {@code --test_hint} prints the hint that interactive mode would show. */
  @ParameterizedTest
  @CsvSource({
    "'mset ', key value [key value ...]",
    "'expire key ', seconds [NX|XX|GT|LT]",
    "'memory usage ', key [SAMPLES count]",
    "'hello 3 ', [AUTH username password] [SETNAME clientname]"
  })
  void cliFindsItsHints(String typed, String hint) throws Exception {
    assertThat(cli("", "--test_hint", typed)).containsExactly(hint);
  }

  @Test
  void benchmarkRuns() throws Exception {
    List<String> report =
        run("redis-benchmark", "", "-t", "set,get,incr,mset", "-n", "2000", "-c", "8", "--csv");

    assertThat(report.stream().map(line -> line.replaceFirst(",.*", "")))
        .containsExactly("\"test\"", "\"SET\"", "\"GET\"", "\"INCR\"", "\"MSET (10 keys)\"");
    assertThat(cli("", "GET", "counter:__rand_int__")).containsExactly("2000");
  }

  private List<String> cli(String input, String... arguments) throws Exception {
    return run("redis-cli", input, arguments);
  }

  private List<String> run(String program, String input, String... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    command.addAll(List.of(Peer.redis(program).toString(), "-h", Peer.HOST));
    command.addAll(List.of("-p", Integer.toString(server.port())));
    command.addAll(List.of(arguments));
    Path output = folder.resolve("output");
    Process process =
        new ProcessBuilder(command)
            .redirectInput(Files.writeString(folder.resolve("input"), input).toFile())
            .redirectOutput(output.toFile())
            .redirectErrorStream(true)
            .start();
    try {
      assertThat(process.waitFor(TIMEOUT_SECONDS, SECONDS)).as("%s has ended", program).isTrue();
      assertThat(process.exitValue())
          .as("the exit code after %s", Files.readString(output))
          .isZero();
      return Files.readAllLines(output);
    } finally {
      process.destroyForcibly();
    }
  }
}
