package dev.ebb.commands.hash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.Commands;
import dev.ebb.testing.Dialogue;
import dev.ebb.testing.LoggedEffects;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What clients, subscribers and the log see of fields that expire. */
class FieldExpiryTest {
  /** Far more than one lookup reclaims. */
  private static final int MANY = 1000;

  @AutoClose private final TestServer server = new TestServer();
  private final TestClient client = server.connect();
  private final TestClient subscriber = server.connect();

  private void fill(int fields, long millis) {
    for (int i = 0; i < fields; i++) {
      client.run("HSETEX", "h", "PX", millis, "FIELDS", 1, "f" + i, 7);
    }
  }

  private void listen(String letters) {
    client.run("CONFIG", "SET", "notify-keyspace-events", letters);
    subscriber.run("PSUBSCRIBE", "*");
  }

  private List<String> heard() {
    return subscriber.replies().stream()
        .map(Replies::list)
        .map(message -> message.get(2) + " " + message.get(3))
        .toList();
  }

  /** Leaves f999 as the last of many lapsed fields to be reclaimed, beside a live one. */
  private void lapseUnreclaimed() {
    client.run("CONFIG", "SET", "expire-strategy", "lazy");
    fill(MANY, 5);
    client.run("HSET", "h", "live", 1);
    server.advance(Duration.ofMillis(6));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HLEN h -> 1",
        "HGETALL h -> ['live', '1']",
        "HSCAN h 0 COUNT 5000 -> ['0', ['live', '1']]",
        "HRANDFIELD h 5 -> ['live']",
        "HRANDFIELD h -2 -> ['live', 'live']",
        "HGET h f999 -> null",
        "HEXISTS h f999 -> 0",
        "HDEL h f999 -> 0",
        "HSET h f999 1 -> 1",
        "HSETNX h f999 1 -> 1",
        "HINCRBY h f999 1 -> 1\nHTTL h FIELDS 1 f999 -> [-1]",
        "HSETEX h FXX FIELDS 1 f999 1 -> 0",
        "HSETEX h FNX KEEPTTL FIELDS 1 f999 1 -> 1\nHTTL h FIELDS 1 f999 -> [-1]",
        "HTTL h FIELDS 1 f999 -> [-2]",
        "HEXPIRE h 9 FIELDS 1 f999 -> [-2]",
        "HPERSIST h FIELDS 1 f999 -> [-2]",
        "HGETEX h PERSIST FIELDS 1 f999 -> [null]",
        "HGETDEL h FIELDS 2 live f999 -> ['1', null]\nDBSIZE -> 0"
      })
  void aLapsedFieldIsAbsentBeforeItIsReclaimed(String script) {
    lapseUnreclaimed();
    Dialogue.check(server, script);
  }

  @Test
  void aLapsedFieldIsLoggedAsRemovedBeforeItIsWrittenAgain() {
    lapseUnreclaimed();

    assertThat(LoggedEffects.during(server, () -> client.run("HINCRBY", "h", "f999", 1)))
        .endsWith("HDEL h f999", "HINCRBY h f999 1");
  }

  @Test
  void removingTheLastLiveFieldTellsOfOneDeletion() {
    lapseUnreclaimed();
    listen("Egh");
    client.run("HDEL", "h", "live");

    assertThat(heard())
        .containsOnlyOnce("__keyevent@0__:del h")
        .endsWith("__keyevent@0__:hdel h", "__keyevent@0__:del h");
  }

  @Test
  void expiryIsToldAndLoggedWithoutAReader() {
    fill(2, 5);
    client.run("HPEXPIRE", "h", 9, "FIELDS", 1, "f1");
    listen("ETgh");

    assertThat(LoggedEffects.during(server, () -> server.advance(Duration.ofMillis(6))))
        .containsExactly("HDEL h f0");
    assertThat(heard())
        .containsExactly("__keyevent@0__:hexpired h", "__subkeyevent@0__:hexpired 1:h|2:f0");
    assertThat(LoggedEffects.during(server, () -> server.advance(Duration.ofMillis(4))))
        .containsExactly("DEL h");
    assertThat(heard())
        .containsExactly(
            "__keyevent@0__:hexpired h",
            "__subkeyevent@0__:hexpired 1:h|2:f1",
            "__keyevent@0__:del h");
  }

  @ParameterizedTest
  @ValueSource(strings = {"timer", "lazy"})
  void eachFieldOfALargeHashIsNamedOnce(String strategy) {
    client.run("CONFIG", "SET", "expire-strategy", strategy);
    fill(MANY, 5);
    listen("Ih");
    server.advance(Duration.ofMillis(6));

    assertThat(client.run("DBSIZE")).isEqualTo(strategy.equals("lazy") ? 1L : 0L);
    assertThat(client.run("EXISTS", "h")).isEqualTo(0L);
    assertThat(heard())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, MANY)
                .mapToObj(i -> "__subkeyspaceitem@0__:h\nf" + i + " hexpired")
                .toList());
    assertThat(Replies.infoFields(client.run("INFO"))).containsEntry("expired_subkeys", "" + MANY);
  }

  @Test
  void deadlinesThatWouldPassTheCeilingAreRefusedTogether() {
    try (var small = new TestServer(16 << 20, Commands.table())) {
      TestClient writer = small.connect();
      String padding = "x".repeat(200);
      int fields = 0;
      while (writer.run("HSET", "h", fields + padding, 1).equals(1L)) {
        fields++;
      }
      Object reply = null;
      int first = -MANY;
      while (!(reply instanceof Resp.Line) && first + 2 * MANY < fields) {
        first += MANY;
        List<Object> request = new ArrayList<>(List.of("HEXPIRE", "h", 9, "FIELDS", MANY));
        IntStream.range(first, first + MANY).forEach(i -> request.add(i + padding));
        reply = writer.run(request.toArray());
      }

      assertThat(((Resp.Line) reply).text()).startsWith("OOM");
      assertThat(writer.run("HTTL", "h", "FIELDS", 1, first + padding)).isEqualTo(List.of(-1L));
    }
  }

  @Test
  void subkeyChannelsNameTheFieldsThatChanged() {
    client.run("HSET", "h", "", 1, "1:,", 2, "kept", 3);
    listen("STIVh");
    client.run("HDEL", "h", "", "absent", "1:,");

    assertThat(heard())
        .containsExactly(
            "__subkeyspace@0__:h hdel|0:,3:1:,",
            "__subkeyevent@0__:hdel 1:h|0:,3:1:,",
            "__subkeyspaceitem@0__:h\n hdel",
            "__subkeyspaceitem@0__:h\n1:, hdel",
            "__subkeyspaceevent@0__:hdel|h 0:,3:1:,");
  }

  @Test
  void aKeyWithALineFeedHasNoItemChannel() {
    listen("IVh");
    client.run("HSET", "a\nb", "f", 1);

    assertThat(heard()).containsExactly("__subkeyspaceevent@0__:hset|a\nb 1:f");
  }
}
