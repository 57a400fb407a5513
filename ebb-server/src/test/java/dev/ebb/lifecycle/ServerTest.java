package dev.ebb.lifecycle;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.encode;
import static dev.ebb.testing.Resp.error;
import static dev.ebb.testing.Resp.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.net.Transport;
import dev.ebb.testing.Resp;
import dev.ebb.testing.SocketClient;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** What only real sockets can show, on each transport, with I/O threads and without. */
@ParameterizedClass
@CsvSource({"IO_URING, 1", "EPOLL, 1", "NIO, 1", "IO_URING, 3", "EPOLL, 3", "NIO, 3"})
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class ServerTest {
  @Parameter(0)
  private Transport transport;

  @Parameter(1)
  private int ioThreads;

  @AutoClose private Server server;
  @AutoClose private SocketClient client;

  @BeforeEach
  void start() throws Exception {
    assumeTrue(transport.isAvailable(), "this system does not have " + transport);
    server = startOn(0);
    client = new SocketClient(server.port());
  }

  private Server startOn(int port) throws ConfigException, IOException {
    var config =
        Config.fromArguments(
            List.of(
                "--save",
                "",
                "--bind",
                "127.0.0.1",
                "--port",
                "" + port,
                "--io-threads",
                "" + ioThreads));
    return Server.start(config, InstantSource.system(), transport);
  }

  @Test
  void aClientMaySendAWholePipelineBeforeItReads() throws IOException {
    String value = "v".repeat(1_000);
    client.send(encode("ECHO", value).repeat(40_000));

    for (int i = 0; i < 40_000; i++) {
      assertThat(client.read()).isEqualTo(value);
    }
  }

  @Test
  void aBulkLoadIsSlowedDownAndNotHeld() throws IOException {
    client.run("CONFIG", "SET", "maxmemory-clients", "24mb");
    String batch = encode("EVAL", "for i = 1, 200 do end", 0, "v".repeat(500)).repeat(1_000);
    client.send(encode("CLIENT", "REPLY", "OFF"));
    for (int i = 0; i < 200; i++) {
      client.send(batch);
    }

    assertThat(client.run("CLIENT", "REPLY", "ON")).isEqualTo(Resp.OK);
  }

  @Test
  void aLargeValueComesBackWhole() throws IOException {
    String value = "0123456789abcdefg".repeat(2_000_000);

    assertThat(client.run("SET", "large", value)).isEqualTo(OK);
    assertThat(value.equals(client.run("GET", "large"))).isTrue();
  }

  @Test
  void repliesStillComeAfterTheClientHasShutItsHalf() throws IOException {
    client.send("INCR n\r\n".repeat(300_000));
    client.endOutput();

    for (long n = 1; n <= 300_000; n++) {
      assertThat(client.read()).isEqualTo(n);
    }
    assertThat(client.isAtEnd()).isTrue();
  }

  @Test
  void aFastSenderThatShutsItsHalfGetsEveryReply() throws IOException {
    for (int round = 0; round < 3; round++) {
      try (SocketClient sender = new SocketClient(server.port())) {
        sender.send(encode("INCR", "n" + round).repeat(150_000));
        sender.endOutput();
        for (long n = 1; n <= 150_000; n++) {
          assertThat(sender.read()).isEqualTo(n);
        }
      }
    }
  }

  @Test
  void aClientThatLeavesInTheMiddleOfItsRepliesIsReleased() throws IOException {
    client.run("SET", "big", "v".repeat(100_000));
    try (SocketClient leaver = new SocketClient(server.port())) {
      leaver.send(encode("GET", "big").repeat(200));
      leaver.read();
    }

    String clients;
    do {
      clients = (String) client.run("CLIENT", "LIST");
    } while (clients.lines().count() > 1);
    assertThat((String) client.run("INFO", "memory")).contains("mem_clients_normal:0\r\n");
  }

  @Test
  void anIdleServerWakesForADeadline() throws IOException {
    client.run("CONFIG", "SET", "notify-keyspace-events", "Ex");
    try (SocketClient subscriber = new SocketClient(server.port())) {
      subscriber.run("SUBSCRIBE", "__keyevent@0__:expired");
      client.run("SET", "lease", "held", "PX", 5);

      assertThat(subscriber.read())
          .isEqualTo(List.of("message", "__keyevent@0__:expired", "lease"));
    }
  }

  @Test
  void aProtocolErrorIsSentBeforeTheClose() throws IOException {
    client.send("*x\r\n");

    assertThat(client.read()).isEqualTo(error("ERR Protocol error: invalid multibulk length"));
    assertThat(client.isAtEnd()).isTrue();
  }

  @Test
  void twoServersShareNoData() throws Exception {
    try (Server second = startOn(0);
        SocketClient other = new SocketClient(second.port())) {
      client.run("SET", "k", "first");
      assertThat(other.run("GET", "k")).isNull();
    }
  }

  @Test
  void aTakenPortIsNamed() {
    assertThatThrownBy(() -> startOn(server.port()))
        .hasMessage("cannot listen on 127.0.0.1:" + server.port() + ": Address already in use");
  }

  @Test
  void thePortMovesWhileRunningOrStaysIfTheNewOneIsTaken() throws Exception {
    int port = SocketClient.freePort();
    assertThat(client.run("CONFIG", "SET", "port", port)).isEqualTo(OK);

    try (Server rival = startOn(0)) {
      var refusal = (Resp.Line) client.run("CONFIG", "SET", "port", rival.port());
      assertThat(refusal.text()).endsWith("Unable to listen on this port");
    }
    try (SocketClient moved = new SocketClient(port)) {
      assertThat(moved.run("PING")).isEqualTo(status("PONG"));
    }
  }

  @Test
  void shutdownAnswersWhatCameBeforeAndFreesThePort() throws Exception {
    client.send("PING\r\nSHUTDOWN\r\nPING\r\n");

    assertThat(client.read()).isEqualTo(status("PONG"));
    assertThat(client.isAtEnd()).isTrue();
    assertThat(server.awaitStop()).isTrue();
    try (Server successor = startOn(server.port())) {
      assertThat(successor.port()).isEqualTo(server.port());
    }
  }
}
