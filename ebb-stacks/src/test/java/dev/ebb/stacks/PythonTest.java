package dev.ebb.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the tests that are written in Python, and moves the server's clock when they ask. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PythonTest {
  private static final String ADVANCE = "advance ";

  @RegisterExtension private final StackServer server = new StackServer();
  private Process python;

  @ParameterizedTest
  @CsvSource({"test_redis_py, 2", "test_redis_py, 3", "test_rq, 2", "test_celery, 2"})
  void passes(String module, String protocol)
      throws IOException, InterruptedException, URISyntaxException {
    Path folder = Path.of(PythonTest.class.getResource("ebb.py").toURI()).getParent();
    var builder =
        new ProcessBuilder(interpreter().toString(), "-m", "unittest", module)
            .directory(folder.toFile())
            .redirectErrorStream(true);
    // Celery lets its variables override the address that it is given.
    builder.environment().keySet().removeIf(name -> name.startsWith("CELERY_"));
    builder.environment().put("EBB_PORT", Integer.toString(server.port()));
    builder.environment().put("EBB_PROTOCOL", protocol);
    python = builder.start();

    var printed = new StringBuilder();
    try (BufferedReader output = python.inputReader(UTF_8);
        Writer input = python.outputWriter(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith(ADVANCE)) {
          server.advance(Duration.ofMillis(Long.parseLong(line.substring(ADVANCE.length()))));
          input.append('\n').flush();
        } else {
          printed.append(line).append('\n');
        }
      }
    }
    assertThat(python.waitFor()).as("the exit code after:%n%s", printed).isZero();
  }

  @AfterEach
  void endWhatIsLeft() {
    if (python != null) {
      python.descendants().forEach(ProcessHandle::destroyForcibly);
      python.destroyForcibly();
    }
  }

  private static Path interpreter() {
    String peers =
        Objects.requireNonNullElse(
            System.getenv("EBB_PEERS"), System.getProperty("user.home") + "/.cache/ebb-peers");
    Path interpreter = Path.of(peers, "stacks", "bin", "python").toAbsolutePath();
    assumeTrue(
        Files.exists(interpreter) || System.getenv("CI") != null,
        interpreter + " is missing; .ci/run installs it with redis-py, RQ and Celery");
    return interpreter;
  }
}
