package dev.ebb.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the programs in {@code examples/}. When one says that it waits, the clock moves. */
class ExamplesTest {
  private static final int TIMEOUT_SECONDS = 120;

  @AutoClose private final LoopbackServer server = new LoopbackServer();
  @TempDir private Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"python/login_session.py", "java/LoginSession.java"})
  void aVisitKeepsASessionAlive(String example) throws Exception {
    assertThat(run(example))
        .containsExactly(
            "Logged in, with the one-time code 493817",
            "Seconds left: 3",
            "A visit by alice",
            "Seconds left: 5",
            "A visit by nobody");
  }

  @ParameterizedTest
  @ValueSource(strings = {"python/task_queue.py", "java/TaskQueue.java"})
  void aWorkerSkipsATaskThatTimedOut(String example) throws Exception {
    assertThat(run(example))
        .containsExactly(
            "Tasks in the queue: 3",
            "Done: resize a photo",
            "Skipped a task that had timed out",
            "Done: print an invoice");
  }

  @ParameterizedTest
  @ValueSource(strings = {"python/expiry_listener.py", "java/ExpiryListener.java"})
  void aListenerHearsOfKeysInTheOrderOfTheirDeadlines(String example) throws Exception {
    assertThat(run(example)).containsExactly("Expired: lease:scanner", "Expired: lease:printer");
  }

  @Test
  void aWorkerThatIsRestartedMissesNoLapsedOrder() throws Exception {
    assertThat(run("python/lapsed_orders.py"))
        .containsExactly(
            "Paid: order:2",
            "Cancelled: order:1 (a lamp)",
            "The worker dies with order:3 in its hands",
            "The worker starts again",
            "Cancelled: order:3 (a chair)",
            "Cancelled: order:4 (a rug)");
  }

  private List<String> run(String example) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(launcherOf(example));
    command.add(Path.of("..", "examples", example).toString());
    command.add("redis://" + Peer.HOST + ":" + server.port());
    Path errors = folder.resolve("errors");
    Process process = new ProcessBuilder(command).redirectError(errors.toFile()).start();
    // A read from a pipe cannot be interrupted.
    CompletableFuture.delayedExecutor(TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .execute(process::destroyForcibly);
    List<String> printed = new ArrayList<>();
    try (BufferedReader output = process.inputReader(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith("Waiting ")) {
          long seconds = Long.parseLong(line.replaceAll("\\D", ""));
          server.advance(Duration.ofSeconds(seconds).plusMillis(1));
        } else {
          printed.add(line);
        }
      }
      assertThat(process.waitFor()).as("the exit code after %s", Files.readString(errors)).isZero();
      return printed;
    } finally {
      process.destroyForcibly();
    }
  }

  private static List<String> launcherOf(String example) {
    if (example.endsWith(".py")) {
      return List.of(Peer.python().toString());
    }
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    return List.of(java.toString(), "-cp", System.getProperty("java.class.path"));
  }
}
