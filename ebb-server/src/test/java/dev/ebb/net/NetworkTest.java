package dev.ebb.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.lifecycle.Server;
import dev.ebb.testing.Eventually;
import dev.ebb.testing.SocketClient;
import dev.ebb.testing.TestServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class NetworkTest {
  @AutoClose private final TestServer server = new TestServer();

  private Network open(Transport transport) {
    return open(transport, server.state().config, Executors.defaultThreadFactory());
  }

  private Network open(Transport transport, Config config, ThreadFactory threads) {
    assumeTrue(transport.isAvailable(), "this system does not have " + transport);
    return new Network(
        transport, SocketBuffers.COMMON, config, server.engine().clients(), name -> threads);
  }

  @ParameterizedTest
  @EnumSource
  void aWakeUpJustBeforeThePollEndsIt(Transport transport) {
    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          try (Network network = open(transport)) {
            network.poll(0);
            Thread disk = new Thread(network::wakeUp);
            disk.start();
            disk.join();
            network.poll(Duration.ofDays(1).toNanos());
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void theBusHangsUpOnAPeerThatNobodyAdopts(Transport transport) throws Exception {
    Config config = Config.fromArguments(List.of("--bind", "127.0.0.1", "--port", "0"));
    try (Network network = open(transport, config, Executors.defaultThreadFactory())) {
      network.listen(0);
      var adoption = new CompletableFuture<Void>();
      int port =
          network.listenForBus(
              0,
              () -> false,
              wire -> {
                adoption.complete(null);
                throw new IllegalStateException("the node has not started");
              });
      try (var peer = new SocketClient(port)) {
        Eventually.holds(
            () -> {
              network.poll(0);
              assertThat(adoption).isDone();
            });
        network.poll(0);
        assertThat(peer.isAtEnd()).isTrue();
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aWakeUpAfterTheEndIsHarmless(Transport transport) {
    Network network = open(transport);
    network.close();

    assertThatCode(network::wakeUp).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @EnumSource
  @EnabledOnOs(OS.LINUX)
  void anIpv4AddressGetsAnIpv4Socket(Transport transport) throws Exception {
    assumeTrue(transport.isAvailable(), "this system does not have " + transport);
    int port = SocketClient.freePort();
    Config config =
        Config.fromArguments(List.of("--bind", "127.0.0.1", "--port", "" + port, "--save", ""));
    Server listening = Server.start(config, InstantSource.system(), transport);
    try {
      assertThat(Files.readString(Path.of("/proc/net/tcp")))
          .contains("0100007F:%04X 00000000:0000 0A".formatted(port));
    } finally {
      listening.close();
    }
  }

  /** Before Netty 4.2.22, this wrote to freed memory under io_uring, and ended the JVM. */
  @Test
  void ioThreadsEndCleanlyTimeAfterTime() throws ConfigException {
    Config config = Config.fromArguments(List.of("--io-threads", "3"));
    for (int round = 0; round < 1500; round++) {
      List<Thread> threads = new CopyOnWriteArrayList<>();
      ThreadFactory noting =
          task -> {
            Thread thread = Network.newThread(task, "io");
            threads.add(thread);
            return thread;
          };
      open(Transport.IO_URING, config, noting).close();

      assertThat(threads).hasSize(2).allSatisfy(thread -> thread.join());
    }
  }
}
