package dev.ebb.eventloop;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.error;
import static dev.ebb.testing.Resp.status;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Replies;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class PauseTest {
  @AutoClose private final TestServer server = new TestServer();
  private final TestClient admin = server.connect();
  private final TestClient client = server.connect();

  private String info(String field) {
    return Replies.infoFields(admin.run("INFO")).get(field);
  }

  @ParameterizedTest
  @ValueSource(strings = {"SET a 1", "PUBLISH c m", "SPUBLISH c m", "FLUSHALL"})
  void writeWaitsWithAllBehindIt(String write) {
    admin.run("CLIENT", "PAUSE", 1000, "WRITE");
    client.send("EXISTS a\n" + write + "\nECHO after\n");
    assertThat(client.replies()).containsExactly(0L);
    assertThat(info("blocked_clients")).isEqualTo("1");
    assertThat(admin.run("CLIENT", "UNBLOCK", 2)).isEqualTo(0L);

    admin.run("CLIENT", "UNPAUSE");
    assertThat(client.replies()).hasSize(2).endsWith("after");
  }

  @Test
  void onlyATransactionWithWritesWaits() {
    client.send("MULTI\nGET a\nSET a 1\n");
    client.replies();
    admin.run("CLIENT", "PAUSE", 1000, "WRITE");
    client.send("EXEC\n");
    admin.send("MULTI\nEXISTS a\nEXEC\n");

    assertThat(client.replies()).isEmpty();
    assertThat(admin.replies()).containsExactly(OK, status("QUEUED"), List.of(0L));
    server.advance(Duration.ofSeconds(1));
    assertThat(client.replies()).containsExactly(Arrays.asList(null, OK));
  }

  @Test
  void laterPauseIsNeitherShorterNorMilder() {
    admin.send("MULTI\nCLIENT PAUSE 50\nCLIENT PAUSE 10 WRITE\nEXEC\n");
    client.send("GET\nECHO x\n");
    assertThat(client.replies())
        .containsExactly(error("ERR wrong number of arguments for 'get' command"));
    assertThat(server.engine().turn()).isEqualTo(ofMillis(50).toNanos());
    server.advance(ofMillis(49));
    assertThat(client.replies()).isEmpty();
    server.advance(ofMillis(1));
    assertThat(client.replies()).containsExactly("x");
  }

  @Test
  void lapsedKeyIsHiddenAndStaysWhileTheServerSleeps() {
    client.run("SET", "a", "1", "PX", 10);
    admin.run("CLIENT", "PAUSE", 1000, "WRITE");
    server.clock().advance(ofMillis(20));
    assertThat(client.run("EXISTS", "a")).isEqualTo(0L);
    assertThat(info("expired_keys")).isEqualTo("0");
    assertThat(server.engine().turn()).isPositive();
    client.run("WATCH", "a");

    server.advance(Duration.ofSeconds(1));
    assertThat(info("expired_keys")).isEqualTo("1");
    client.send("MULTI\nEXEC\n");
    assertThat(client.replies()).containsExactly(OK, List.of());
  }

  @Test
  void writeOfAClientThatLeavesIsDropped() {
    admin.run("CLIENT", "PAUSE", 1000, "WRITE");
    client.send("SET a 1\n");
    client.disconnect();
    assertThat(info("blocked_clients")).isEqualTo("0");
    admin.run("CLIENT", "UNPAUSE");
    assertThat(admin.run("EXISTS", "a")).isEqualTo(0L);
  }
}
