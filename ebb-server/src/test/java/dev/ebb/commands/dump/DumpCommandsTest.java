package dev.ebb.commands.dump;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.error;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.SocketClient;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

final class DumpCommandsTest {
  private final TestServer server = new TestServer();
  private final TestClient client = server.connect();

  @AfterEach
  void close() {
    server.close();
  }

  @Test
  void restoreSetsTheValueAndADeadline() {
    client.run("SET", "a", "value".repeat(5_000));
    Object payload = client.run("DUMP", "a");

    assertThat(client.run("RESTORE", "b", 500, payload, "IDLETIME", 70)).isEqualTo(OK);
    assertThat(client.run("OBJECT", "IDLETIME", "b")).isEqualTo(70L);
    assertThat(client.run("PTTL", "b")).isEqualTo(500L);
    assertThat(client.run("GET", "b")).isEqualTo("value".repeat(5_000));
    assertThat(client.run("RESTORE", "b", 0, payload))
        .isEqualTo(error("BUSYKEY Target key name already exists."));
    assertThat(client.run("RESTORE", "b", 1, payload, "ABSTTL", "REPLACE")).isEqualTo(OK);
    assertThat(client.run("EXISTS", "b")).isEqualTo(0L);
  }

  @Test
  void payloadThatExpandsPastTheLimitIsRefused() {
    client.run("SET", "a", "x".repeat(60_000));
    Object payload = client.run("DUMP", "a");
    client.run("FLUSHALL");
    client.run("CONFIG", "SET", "maxmemory", "40kb");

    assertThat(client.run("RESTORE", "b", 0, payload).toString()).contains("OOM");
    assertThat(client.run("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void answersAsRedisDoes() throws IOException {
    try (Peer redis = Peer.startRedis();
        SocketClient peer = new SocketClient(redis.port())) {
      peer.run("SET", "a", "value");
      client.run("SET", "a", "value");
      String payload = (String) client.run("DUMP", "a");
      for (String line :
          List.of(
              "a 0 @",
              "a -1 @",
              "b -1 @",
              "b x @",
              "b 0 @ IDLETIME -1",
              "b 0 @ FREQ 256",
              "b 0 @ FREQ 1 IDLETIME 1",
              "b 0 @ IDLETIME",
              "b 0 garbage",
              "b 0 @ FREQ 3",
              "b 9 @ ABSTTL REPLACE")) {
        Object[] request =
            Stream.of(("RESTORE " + line).split(" "))
                .map(word -> word.replace("@", payload))
                .toArray();
        assertThat(client.run(request)).as(line).isEqualTo(peer.run(request));
      }
    }
  }
}
