package dev.ebb.commands.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.Commands;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the differential test cannot see: chance, cursors, limits and memory. */
class SetCommandsTest {
  @AutoClose private final TestServer server = new TestServer();
  private final TestClient client = server.connect();

  /** Adds the multiples of a step that are below an end, and returns them. */
  private List<Object> fill(String key, int end, int step) {
    List<Object> members =
        IntStream.iterate(0, i -> i < end, i -> i + step).<Object>mapToObj(i -> "m" + i).toList();
    List<Object> request = new ArrayList<>(List.of("SADD", key));
    request.addAll(members);
    client.run(request.toArray());
    return members;
  }

  @ParameterizedTest
  @CsvSource({"10,3", "10,-3", "200,5", "200,100", "200,-300"})
  void drawsAreEvenAndRepeatOnlyForANegativeCount(int size, int count) {
    List<Object> members = fill("k", size, 1);
    List<Object> drawn = new ArrayList<>();
    while (drawn.size() < 300 * size) {
      List<Object> reply = Replies.list(client.run("SRANDMEMBER", "k", count));
      assertThat(reply).hasSize(Math.abs(count));
      if (count > 0) {
        assertThat(reply).doesNotHaveDuplicates();
      }
      drawn.addAll(reply);
    }

    assertThat(members)
        .allSatisfy(m -> assertThat(Collections.frequency(drawn, m)).isBetween(220, 380));
  }

  @ParameterizedTest
  @ValueSource(longs = {-9_999_999_999L, -Long.MAX_VALUE, -1_000_000})
  void aReplyThatCouldNotFitIsRefused(long count) {
    client.run("SADD", "k", "x".repeat(1000));

    assertThat(client.run("SRANDMEMBER", "k", count))
        .isEqualTo(Resp.error("ERR count is out of range: the reply would be longer than 512 MB"));
    assertThat(client.run("SCARD", "k")).isEqualTo(1L);
  }

  @Test
  void aReplyBeyondTheCeilingIsRefused() {
    try (var small = new TestServer(32 << 20, Commands.table())) {
      TestClient asker = small.connect();
      asker.run("SADD", "k", "member");

      assertThat(asker.run("SRANDMEMBER", "k", -10_000_000)).asString().contains("OOM");
      assertThat(asker.isClosed()).isFalse();
    }
  }

  @Test
  void popsTakeEachMemberOnceAndThenTheKey() {
    List<Object> members = fill("k", 1000, 1);
    List<Object> popped = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      popped.add(client.run("SPOP", "k"));
      popped.addAll(Replies.list(client.run("SPOP", "k", 300)));
    }

    assertThat(popped).containsExactlyInAnyOrderElementsOf(members);
    assertThat(client.run("EXISTS", "k")).isEqualTo(0L);
  }

  @Test
  void aScanMeetsEveryMemberThatStaysWhileOthersComeAndGo() {
    List<Object> members = fill("k", 2000, 1);
    Set<Object> met = new HashSet<>();
    Object cursor = "0";
    int pages = 0;
    do {
      List<Object> page = Replies.list(client.run("SSCAN", "k", cursor, "MATCH", "m*"));
      cursor = page.get(0);
      met.addAll(Replies.list(page.get(1)));
      client.run("SREM", "k", "a" + pages++);
      client.run("SADD", "k", "a" + pages, "b" + pages, "c" + pages);
    } while (!cursor.equals("0"));

    assertThat(met).isEqualTo(Set.copyOf(members));
    assertThat(pages).isGreaterThan(200);
  }

  @ParameterizedTest
  @CsvSource({
    "SINTERSTORE all all twos threes fives, 100",
    "SUNIONSTORE all twos threes fives, 2200",
    "SDIFFSTORE all all twos threes fives absent, 800",
    "SDIFFSTORE all fives twos all threes, 0",
    "SINTERCARD 3 twos fives threes LIMIT 70, 70"
  })
  void largeSetsCombineAndLeaveNoMemoryBehind(String command, long size) {
    fill("all", 3000, 1);
    fill("twos", 3000, 2);
    fill("threes", 3000, 3);
    fill("fives", 3000, 5);

    assertThat(client.run((Object[]) command.split(" "))).isEqualTo(size);

    client.run("FLUSHALL");
    server.advance(Duration.ofSeconds(1));
    assertThat(Replies.infoFields(client.run("INFO", "memory")))
        .containsEntry("mem_large_values", "0");
  }

  @Test
  void aResultThatPassesMaxmemoryIsRefusedAndChangesNothing() {
    fill("k", 50_000, 1);
    client.run("SADD", "target", "old");
    long used = Long.parseLong(Replies.infoFields(client.run("INFO", "memory")).get("used_memory"));
    client.run("CONFIG", "SET", "maxmemory", used * 3 / 2, "maxmemory-policy", "noeviction");

    assertThat(client.run("SUNIONSTORE", "target", "k")).asString().contains("OOM");
    assertThat(client.run("SMEMBERS", "target")).isEqualTo(List.of("old"));
  }
}
