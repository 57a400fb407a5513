package dev.ebb.eventloop;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.encode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a client can make the server hold before it has logged in. */
final class StrangersTest {
  private static final String LOG_IN_AND_WRITE =
      encode("AUTH", "pw") + encode("SET", "k", "v".repeat(100_000));

  private final TestServer server = new TestServer("--requirepass", "pw");
  private final TestClient stranger = server.connect();

  @AfterEach
  void close() {
    server.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "*", "*2\r\n$", "*2\r\n$4\r\nAUTH\r\n$16000\r\n"})
  void anUnfinishedRequestIsHeldUpTo8Kilobytes(String start) {
    stranger.send(start + "1".repeat(8000));
    assertThat(stranger.isClosed()).isFalse();
    stranger.send("1".repeat(200));
    assertThat(stranger.isClosed()).isTrue();
  }

  @Test
  void unreadRepliesCount() {
    stranger.readAtMost(0);
    stranger.send("PING\n".repeat(200));
    assertThat(stranger.isClosed()).isFalse();
    stranger.send("PING\n".repeat(50));
    assertThat(stranger.isClosed()).isTrue();
  }

  @Test
  void repliesThatAreReadDoNot() {
    stranger.send("PING\n".repeat(1000));
    assertThat(stranger.replies()).hasSize(1000);
    assertThat(stranger.isClosed()).isFalse();
  }

  @Test
  void readingStopsUntilWhatHasArrivedHasRun() {
    stranger.deliver(LOG_IN_AND_WRITE);
    assertThat(stranger.isReadingPaused()).isTrue();
    server.serveClients();
    assertThat(stranger.replies()).containsExactly(OK, OK);
    assertThat(stranger.isReadingPaused()).isFalse();
  }

  @Test
  void aPauseDoesNotCostAClientItsLogIn() {
    TestClient admin = server.connect();
    admin.send("AUTH pw\nCLIENT PAUSE 10\n");
    stranger.send(LOG_IN_AND_WRITE);
    assertThat(stranger.isReadingPaused()).isTrue();
    server.advance(Duration.ofMillis(20));
    assertThat(stranger.replies()).containsExactly(OK, OK);
  }
}
