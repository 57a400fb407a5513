package dev.ebb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.ebb.testing.SocketClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class EbbServerTest {
  @TempDir private Path folder;

  private static Object run(EbbServer server, Object... arguments) throws IOException {
    try (SocketClient client = new SocketClient(server.port())) {
      return client.run(arguments);
    }
  }

  private static Object setting(EbbServer server, String directive) throws IOException {
    return ((List<?>) run(server, "CONFIG", "GET", directive)).get(1);
  }

  @Test
  void byDefaultItTakesAFreeLoopbackPortAndNeverSaves() throws IOException {
    EbbServer server = EbbServer.builder().start();
    try (server) {
      assertThat(server.uri()).hasToString("redis://127.0.0.1:" + server.port());
      assertThat(setting(server, "bind")).isEqualTo("127.0.0.1");
      assertThat(setting(server, "save")).isEqualTo("");
    }
    server.close();
    assertThatIOException().isThrownBy(() -> run(server, "PING"));
  }

  @Test
  void twoServersFromOneBuilderShareNothing() throws IOException {
    EbbServer.Builder builder = EbbServer.builder();
    try (EbbServer other = builder.start()) {
      try (EbbServer one = builder.start()) {
        run(one, "SET", "key", "value");
        run(one, "CONFIG", "SET", "maxmemory", "5mb");
        Object digest = run(one, "SCRIPT", "LOAD", "return 1");

        assertThat(run(other, "SCRIPT", "EXISTS", digest)).isEqualTo(List.of(0L));
        assertThat(setting(other, "maxmemory")).isEqualTo("0");
        assertThat(run(other, "INFO", "commandstats").toString()).doesNotContain("cmdstat_set");
      }
      assertThat(run(other, "DBSIZE")).isEqualTo(0L);
    }
  }

  @Test
  void aDirectiveOverridesTheFileAndNeedsNoQuotes() throws IOException {
    Path file = Files.writeString(folder.resolve("ebb.conf"), "hz 20\nmaxmemory 1mb\n");
    EbbServer.Builder builder =
        EbbServer.builder().set("maxmemory", "2mb").set("masterauth", "--a \"b").configFile(file);

    try (EbbServer server = builder.start()) {
      assertThat(setting(server, "hz")).isEqualTo("20");
      assertThat(setting(server, "maxmemory")).isEqualTo("2097152");
      assertThat(setting(server, "masterauth")).isEqualTo("--a \"b");
    }
  }

  @Test
  void deadlinesFollowTheGivenClock() throws IOException {
    var now = new AtomicReference<>(Instant.ofEpochSecond(1_000_000));
    try (EbbServer server = EbbServer.builder().clock(now::get).start()) {
      run(server, "SET", "key", "value", "EX", 60);
      assertThat(run(server, "EXPIRETIME", "key")).isEqualTo(1_000_060L);

      now.set(Instant.ofEpochSecond(1_000_061));
      assertThat(run(server, "EXISTS", "key")).isEqualTo(0L);
    }
  }

  @Test
  void dataSurvivesARestartWhenAskedTo() throws IOException {
    EbbServer.Builder builder = EbbServer.builder().set("dir", folder.toString());
    try (EbbServer server = builder.start()) {
      run(server, "SET", "key", "lost");
    }
    assertThat(folder).isEmptyDirectory();

    try (EbbServer server = builder.set("save", "3600 1").start()) {
      run(server, "SET", "key", "kept");
    }
    try (EbbServer server = builder.start()) {
      assertThat(run(server, "GET", "key")).isEqualTo("kept");
    }
  }

  @Test
  void aUnixSocketComesBesideThePort() throws IOException {
    Path socket = folder.resolve("ebb.sock");
    try (EbbServer server = EbbServer.builder().set("unixsocket", socket.toString()).start()) {
      assertThat(socket).exists();
      assertThat(run(server, "DBSIZE")).isEqualTo(0L);
    }
  }

  @Test
  void aFailedStartNamesTheCauseAndLeavesNoThread() throws IOException {
    Set<Thread> before = serverThreads();
    assertThatIllegalArgumentException()
        .isThrownBy(EbbServer.builder().set("maxmemroy", "1mb")::start)
        .withMessageContainingAll("maxmemroy", "maxmemory");
    assertThatIllegalArgumentException()
        .isThrownBy(EbbServer.builder().configFile(folder.resolve("absent.conf"))::start)
        .withMessageContaining("absent.conf");
    Files.writeString(folder.resolve("dump.rdb"), "damaged");
    assertThatThrownBy(EbbServer.builder().set("dir", folder.toString())::start)
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("dump.rdb");
    try (EbbServer first = EbbServer.builder().start()) {
      assertThatThrownBy(EbbServer.builder().set("port", "" + first.port())::start)
          .isInstanceOf(UncheckedIOException.class)
          .hasMessageContaining("127.0.0.1:" + first.port());
    }
    assertThat(serverThreads()).isSubsetOf(before);
  }

  @Test
  void aThousandStartsLeakNothing() throws IOException, JMException {
    startAndStop(20);
    Set<Thread> threads = serverThreads();
    long files = openFiles();
    long heapBytes = liveHeapBytes();
    assertThat(heapBytes).isPositive();
    long directBytes = directBytes();

    startAndStop(1000);

    assertThat(serverThreads()).isSubsetOf(threads);
    assertThat(openFiles() - files).isLessThan(10);
    // Read before a collection, which must not be needed to get this memory back.
    assertThat(directBytes() - directBytes).isLessThan(8 << 20);
    assertThat(liveHeapBytes() - heapBytes).isLessThan(2 << 20);
  }

  /** Each server is closed with data in it, and with a client connected. */
  private static void startAndStop(int times) throws IOException {
    for (int i = 0; i < times; i++) {
      EbbServer server = EbbServer.builder().start();
      try (SocketClient client = new SocketClient(server.port());
          server) {
        assertThat(client.run("APPEND", "key", "x".repeat(10_000))).isEqualTo(10_000L);
      }
    }
  }

  private static Set<Thread> serverThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith("ebb-"))
        .collect(Collectors.toSet());
  }

  private static long openFiles() {
    return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
        ? system.getOpenFileDescriptorCount()
        : 0;
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }

  /** The total of a class histogram. The heap's usage would count what a collector leaves lying. */
  private static long liveHeapBytes() throws JMException {
    Object histogram =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "gcClassHistogram",
                new Object[] {new String[0]},
                new String[] {String[].class.getName()});
    return histogram
        .toString()
        .lines()
        .map(line -> line.strip().split(" +", -1))
        .filter(row -> row[0].endsWith(":") && !row[3].contains("Filler"))
        .mapToLong(row -> Long.parseLong(row[2]))
        .sum();
  }

  @Test
  void theOnlyPortCannotBeGivenUp() throws IOException {
    try (EbbServer server = EbbServer.builder().set("port", "" + SocketClient.freePort()).start()) {
      assertThat(run(server, "CONFIG", "SET", "port", 0))
          .asString()
          .contains("nothing to listen on");
    }
  }

  @Test
  void aRequestWithABodyEndsItsHttpConnection() throws IOException {
    int port = SocketClient.freePort();
    try (EbbServer server = EbbServer.builder().set("http-port", "" + port).start();
        Socket socket = new Socket(server.uri().getHost(), port)) {
      String request = "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: 1\r\n\r\nx";
      socket.getOutputStream().write(request.repeat(2).getBytes(StandardCharsets.US_ASCII));

      assertThat(new String(socket.getInputStream().readAllBytes(), StandardCharsets.US_ASCII))
          .startsWith("HTTP/1.1 405")
          .containsOnlyOnce("HTTP/1.1");
    }
  }
}
