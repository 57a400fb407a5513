package dev.ebb.net;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

final class NetworkTest {
  @AutoClose private final TestServer server = new TestServer();

  private Network open(Transport transport) {
    assumeTrue(transport.isAvailable(), "this system does not have " + transport);
    return new Network(
        transport,
        server.state().config,
        server.engine().clients(),
        name -> Executors.defaultThreadFactory());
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
  void aWakeUpAfterTheEndIsHarmless(Transport transport) {
    Network network = open(transport);
    network.close();

    assertThatCode(network::wakeUp).doesNotThrowAnyException();
  }
}
