package dev.ebb.commands.list;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.LoggedEffects;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the differential test cannot see: waiting, long lists, and memory. */
class ListCommandsTest {
  private static final Resp.Line NIL_ARRAY = new Resp.Line('*', "-1");

  @AutoClose private final TestServer server = new TestServer();
  private final TestClient client = server.connect();

  private TestClient blocked(String command) {
    TestClient waiter = server.connect();
    waiter.send(command + "\r\n");
    assertThat(waiter.replies()).isEmpty();
    return waiter;
  }

  @Test
  void waitersAreServedInTheOrderTheyCame() {
    TestClient first = blocked("BRPOP other q 0");
    TestClient second = blocked("BLMPOP 0 1 q LEFT COUNT 2");
    TestClient third = blocked("BLPOP q 0");
    TestClient fourth = blocked("BLPOP q 0");

    assertThat(client.run("RPUSH", "q", "a", "b", "c", "d")).isEqualTo(4L);

    assertThat(first.replies()).containsExactly(List.of("q", "d"));
    assertThat(second.replies()).containsExactly(List.of("q", List.of("a", "b")));
    assertThat(third.replies()).containsExactly(List.of("q", "c"));
    assertThat(fourth.replies()).isEmpty();
    assertThat(client.run("EXISTS", "q")).isEqualTo(0L);
  }

  @Test
  void aMoveWakesThoseWhoWaitForItsTarget() {
    TestClient last = blocked("BLPOP c 0");
    TestClient middle = blocked("BLMOVE b c LEFT RIGHT 0");
    TestClient first = blocked("BRPOPLPUSH a b 0");

    client.run("LPUSH", "a", "job");

    assertThat(first.replies()).containsExactly("job");
    assertThat(middle.replies()).containsExactly("job");
    assertThat(last.replies()).containsExactly(List.of("c", "job"));
    assertThat(client.run("DBSIZE")).isEqualTo(0L);
  }

  @Test
  void aWokenMoveToAnotherTypeLeavesTheElementToTheNext() {
    TestClient mover = blocked("BRPOPLPUSH q text 0");
    TestClient next = blocked("BLPOP q 0");
    client.run("SET", "text", "x");

    client.run("LPUSH", "q", "job");

    assertThat(mover.replies()).singleElement().asString().contains("WRONGTYPE");
    assertThat(next.replies()).containsExactly(List.of("q", "job"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BLPOP q 0.25",
        "BRPOP q r 0.25",
        "BLMPOP 0.25 1 q LEFT",
        "BLMOVE q r LEFT LEFT 0.25",
        "BRPOPLPUSH q r 0.25"
      })
  void aWaitEndsAtItsTimeout(String command) {
    TestClient waiter = blocked(command);

    server.advance(Duration.ofMillis(249));
    assertThat(waiter.replies()).isEmpty();
    server.advance(Duration.ofMillis(2));
    assertThat(waiter.replies()).containsExactly(NIL_ARRAY);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 900, 901, 100_000})
  void rotatingALoneElementKeepsTheKeyAndItsDeadline(int length) {
    String element = "e".repeat(length);
    client.run("RPUSH", "q", element);
    client.run("PEXPIRE", "q", 500);

    assertThat(client.run("RPOPLPUSH", "q", "q")).isEqualTo(element);

    assertThat(client.run("LRANGE", "q", 0, -1)).isEqualTo(List.of(element));
    assertThat(client.run("PTTL", "q")).isEqualTo(500L);
  }

  @Test
  void aLongListIsSearchedAndCutLikeAJavaList() {
    List<String> model = new ArrayList<>();
    SplittableRandom random = new SplittableRandom(1);
    random.ints(50_000, 0, 3).forEach(value -> model.add("v" + value));
    client.run(Stream.concat(Stream.of("RPUSH", "q"), model.stream()).toArray());

    assertThat(client.run("LPOS", "q", "v1", "RANK", -1)).isEqualTo((long) model.lastIndexOf("v1"));
    assertThat(client.run("LREM", "q", 0, "v0"))
        .isEqualTo((long) Collections.frequency(model, "v0"));
    model.removeIf("v0"::equals);
    assertThat(client.run("LREM", "q", -1000, "v1")).isEqualTo(1000L);
    for (int i = 0; i < 1000; i++) {
      model.remove(model.lastIndexOf("v1"));
    }
    client.run("LTRIM", "q", 7000, -501);

    assertThat(client.run("LRANGE", "q", 0, -1)).isEqualTo(model.subList(7000, model.size() - 500));
  }

  @Test
  void aFullServerRefusesPushesAndStillPops() {
    client.run("RPUSH", "q", "a", "b");
    client.run("CONFIG", "SET", "maxmemory", 1);

    assertThat(client.run("LPUSH", "q", "c").toString()).contains("OOM");
    assertThat(client.run("LMOVE", "q", "r", "LEFT", "LEFT").toString()).contains("OOM");
    assertThat(client.run("LPOP", "q", 5)).isEqualTo(List.of("a", "b"));
  }

  @ParameterizedTest
  @CsvSource({
    "BLPOP none q 0, LPOP q",
    "BRPOP q 0, RPOP q",
    "LMPOP 2 none q RIGHT, RPOP q 1",
    "BLMPOP 0 1 q LEFT COUNT 9, LPOP q 2",
    "BLMOVE q r LEFT RIGHT 0, LMOVE q r LEFT RIGHT",
    "BRPOPLPUSH q r 0, RPOPLPUSH q r"
  })
  void whatIsLoggedCannotBlock(String command, String effect) {
    client.run("RPUSH", "q", "a", "b");

    assertThat(LoggedEffects.during(server, () -> client.send(command + "\r\n")))
        .containsExactly(effect);
  }

  @Test
  void stringCommandsThatCompareRefuseAListInTheirOwnWords() {
    client.run("RPUSH", "q", "a");

    assertThat(client.run("DELEX", "q", "IFNE", "b"))
        .isEqualTo(Resp.error("ERR Key should be of string type if conditions are specified"));
    assertThat(client.run("LCS", "none", "q"))
        .isEqualTo(Resp.error("ERR The specified keys must contain string values"));
  }
}
