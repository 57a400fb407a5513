package dev.ebb.launch;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.encode;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.SocketClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The packaged server as a process of its own. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class ExecutableJarIT {
  @TempDir private Path folder;
  private final List<String> jvmOptions = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private Process process;
  private BufferedReader output;
  private int port;

  private void launch(String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    // A job in the background, as a build may be, hands SIGINT down as ignored.
    command.addAll(List.of("perl", "-e", "$SIG{INT} = $SIG{HUP} = 'DEFAULT'; exec @ARGV"));
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(jvmOptions);
    command.addAll(List.of("-jar", Path.of("target/ebb-server.jar").toAbsolutePath().toString()));
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().putAll(environment);
    process = builder.start();
    output = process.inputReader(UTF_8);
  }

  /** Starts a server with a config file of these lines, and returns its log so far. */
  private String serve(String... lines) throws IOException {
    port = SocketClient.freePort();
    Files.write(folder.resolve("ebb.conf"), List.of(lines));
    launch("ebb.conf", "--bind", "127.0.0.1", "--port", Integer.toString(port));
    StringBuilder log = new StringBuilder();
    while (!log.toString().contains("Ready to accept connections")) {
      String line = output.readLine();
      assertThat(line).as("the log after %s", log).isNotNull();
      log.append(line).append('\n');
    }
    return log.toString();
  }

  @AfterEach
  void kill() {
    process.destroyForcibly();
  }

  @Test
  void itLogsItsSettingsAndStopsCleanlyOnSigterm() throws Exception {
    String log =
        serve("maxmemory 64mb", "maxmemory-policy allkeys-lfu", "activedefrag yes", "pidfile pid");
    assertThat(log)
        .contains(
            "127.0.0.1:" + port, "maxmemory 67108864", "allkeys-lfu", "no effect: activedefrag");

    process.toHandle().destroy();

    assertThat(output.lines()).last().asString().endsWith("Ebb has stopped");
    assertThat(process.waitFor()).isZero();
    assertThat(folder.resolve("pid")).doesNotExist();
    assertThat(folder.resolve("dump.rdb")).exists();
  }

  @Test
  void aSecondInterruptEndsAShutdownThatCannotSave() throws Exception {
    serve();
    Files.createDirectories(folder.resolve("dump.rdb/in-the-way"));

    interrupt();
    assertThat(output.lines().anyMatch(line -> line.contains("the server stays up"))).isTrue();
    interrupt();

    assertThat(process.waitFor()).isOne();
  }

  private void interrupt() throws Exception {
    signal("INT");
  }

  private void signal(String name) throws Exception {
    assertThat(
            new ProcessBuilder("bash", "-c", "kill -" + name + " " + process.pid())
                .start()
                .waitFor())
        .isZero();
  }

  @Test
  void aHangUpIsIgnored() throws Exception {
    serve();
    signal("HUP");

    assertThat(process.waitFor(1, TimeUnit.SECONDS)).as("it has ended").isFalse();
    try (SocketClient client = new SocketClient(port)) {
      assertThat(client.run("ECHO", "still here")).isEqualTo("still here");
    }
  }

  /** Starts a daemon with these lines on its standard input, and returns the command's status. */
  private int daemonize(String lines) throws Exception {
    launch("-", "--bind", "127.0.0.1", "--port", Integer.toString(port), "--daemonize", "yes");
    try (var input = process.outputWriter(UTF_8)) {
      input.write(lines);
    }
    return process.waitFor();
  }

  @Test
  void aDaemonTakesItsConfigFromStandardInputAndReopensARenamedLog() throws Exception {
    port = SocketClient.freePort();
    assertThat(daemonize("maxmemory 10mb\npidfile pid\nlogfile log\n")).isZero();

    long pid = Long.parseLong(Files.readString(folder.resolve("pid")).strip());
    try (SocketClient client = new SocketClient(port)) {
      assertThat(Replies.infoFields(client.run("INFO")))
          .containsEntry("process_id", Long.toString(pid))
          .containsEntry("maxmemory", "10485760");
      Files.move(folder.resolve("log"), folder.resolve("log.1"));
      client.run("SAVE");
      assertThat(folder.resolve("log")).isNotEmptyFile();

      assertThat(daemonize("pidfile other")).isOne();
      assertThat(output.lines()).last().asString().contains("Address already in use");
    } finally {
      ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly);
    }
  }

  @Test
  void systemdHearsWhenTheDataIsLoadedAndWhenItStops() throws Exception {
    String listen =
        "import socket\ns = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)\ns.bind('notify')\nprint(flush=True)\n"
            + "while True: print(s.recv(999).decode(), end='', flush=True)";
    Process systemd =
        new ProcessBuilder(Peer.python().toString(), "-c", listen)
            .directory(folder.toFile())
            .start();
    try (BufferedReader heard = systemd.inputReader(UTF_8)) {
      assertThat(heard.readLine()).isEmpty();
      environment.put("NOTIFY_SOCKET", folder.resolve("notify").toString());
      serve("supervised systemd", "daemonize yes");

      assertThat(heard.lines().takeWhile(line -> !line.equals("READY=1")))
          .last()
          .isEqualTo("STATUS=Ready to accept connections");
      signal("TERM");
      assertThat(heard.readLine()).isEqualTo("STOPPING=1");
      assertThat(process.waitFor()).isZero();
    } finally {
      systemd.destroyForcibly();
    }
  }

  @Test
  void shutdownEndsTheProcess() throws Exception {
    serve();
    try (SocketClient client = new SocketClient(port)) {
      client.send(encode("SHUTDOWN"));
      assertThat(process.waitFor()).isZero();
    }
  }

  @Test
  void aKillLosesNoAcknowledgedWriteAndLeavesNoHalfTransaction() throws Exception {
    long acknowledged = 0;
    for (int round = 0; round < 4; round++) {
      serve("appendonly yes", "appendfsync always");
      try (SocketClient client = new SocketClient(port)) {
        long held = (Long) client.run("INCRBY", "first", 0);
        assertThat(held)
            .isGreaterThanOrEqualTo(acknowledged)
            .isEqualTo(client.run("INCRBY", "second", 0));
        String transaction =
            encode("MULTI")
                + encode("INCR", "first")
                + encode("SET", "padding", "x".repeat(40_000))
                + encode("INCR", "second")
                + encode("EXEC");
        client.send((transaction.repeat(20) + encode("BGREWRITEAOF")).repeat(10));
        for (int replies = 100 + 137 * round; replies > 0; replies--) {
          if (client.read() instanceof List<?> results) {
            acknowledged = (Long) results.get(0);
          }
        }
        process.destroyForcibly().waitFor();
      }
    }
    assertThat(acknowledged).isGreaterThan(100);
  }

  @Test
  void aDamagedSnapshotStopsTheStartWithOneLine() throws Exception {
    Files.writeString(folder.resolve("dump.rdb"), "REDIS0099");

    launch("--bind", "127.0.0.1", "--port", Integer.toString(SocketClient.freePort()));

    assertThat(output.lines())
        .last()
        .asString()
        .startsWith("ebb-server: cannot load ")
        .contains("dump.rdb: at offset 0", "REDIS0099");
    assertThat(process.waitFor()).isOne();
    assertThat(folder.resolve("dump.rdb")).hasContent("REDIS0099");
  }

  @Test
  void aTakenPortGetsOneLine() throws Exception {
    try (ServerSocket rival = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      launch("--bind", "127.0.0.1", "--port", Integer.toString(rival.getLocalPort()));

      assertThat(output.lines().filter(line -> !line.startsWith("WARNING: ")))
          .containsExactly(
              "ebb-server: cannot listen on 127.0.0.1:%d: Address already in use"
                  .formatted(rival.getLocalPort()));
      assertThat(process.waitFor()).isOne();
    }
  }

  @Test
  void aMistakeInTheFileGetsOneLine() throws Exception {
    Files.writeString(folder.resolve("ebb.conf"), "hz 10\nmaxmemory-policy noevction\n");
    launch("ebb.conf");

    assertThat(output.lines())
        .singleElement()
        .asString()
        .contains("ebb.conf", "2", "noevction", "noeviction");
    assertThat(process.waitFor()).isOne();
  }

  /** Only the jar's manifest lets the server write straight to io_uring's sockets. */
  @Test
  void aClientThatDoesNotReadALargeValueHoldsNobodyUp() throws Exception {
    serve();
    String value = IntStream.range(0, 2_000_000).mapToObj(Integer::toString).collect(joining());
    try (SocketClient slow = new SocketClient(port);
        SocketClient other = new SocketClient(port)) {
      other.run("SET", "k", value);
      slow.send(encode("GET", "k") + encode("ECHO", "end"));
      while (!other.run("INFO", "commandstats").toString().contains("cmdstat_get:")) {
        Thread.onSpinWait();
      }
      other.run("SETRANGE", "k", value.length() - 5, "later");

      assertThat(value.equals(slow.read())).isTrue();
      assertThat(slow.read()).isEqualTo("end");
    }
  }

  @Test
  void itTellsItsVersion() throws Exception {
    launch("--version");

    assertThat(output.readLine()).matches("Ebb \\d+\\.\\d+\\.\\d+ .*Redis 8\\.8.*");
    assertThat(process.waitFor()).isZero();
  }

  @Test
  void dataFarLargerThanTheHeapIsHeldUpToTheCap() throws Exception {
    jvmOptions.addAll(List.of("-Xmx24m", "-XX:MaxDirectMemorySize=256m"));
    assertThat(serve()).contains("direct-memory cap 256 MB");
    String value = "x".repeat(30 << 20);
    try (SocketClient client = new SocketClient(port)) {
      for (int i = 0; i < 4; i++) {
        assertThat(client.run("SET", "large" + i, value)).isEqualTo(OK);
      }

      assertThat(((Resp.Line) client.run("SETRANGE", "more", 100 << 20, "x")).text())
          .startsWith("OOM ");
      assertThat(value.equals(client.run("GET", "large0"))).isTrue();
    }
  }
}
