package dev.ebb.commands.connection;

import static dev.ebb.testing.Resp.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import dev.ebb.testing.Transcript;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TrackingTest {
  @AutoClose private final TestServer server = new TestServer();
  private final TestClient cache = server.connect();
  private final TestClient writer = server.connect();

  private void track(String requests) {
    cache.send("HELLO 3\nCLIENT TRACKING ON " + requests + "\n");
    assertThat(cache.replies().get(1)).isEqualTo(OK);
  }

  private static Resp.Aggregate invalidation(String... keys) {
    return new Resp.Aggregate('>', List.of("invalidate", List.of(keys)));
  }

  private long info(String field) {
    return Long.parseLong(Replies.infoFields(writer.run("INFO")).get(field));
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void randomSequencesGetRedissAnswers(int protocol) throws IOException {
    String[] requests =
        """
        CLIENT TRACKING on;CLIENT TRACKING off;CLIENT TRACKING on OPTIN;CLIENT TRACKING on OPTOUT;\
        CLIENT TRACKING on NOLOOP;CLIENT TRACKING on PREFIX a;CLIENT TRACKING on OPTIN OPTOUT;\
        CLIENT TRACKING maybe;CLIENT TRACKING on REDIRECT 99999;CLIENT TRACKING on REDIRECT;\
        CLIENT CACHING yes;CLIENT CACHING no;CLIENT CACHING x;CLIENT TRACKINGINFO;CLIENT GETREDIR;\
        GET a;GET a;MGET a b;EXISTS b;SET a 1;INCR b;DEL a;PING;MULTI;EXEC;EXEC;\
        CLIENT PAUSE -1;CLIENT PAUSE 0 x;CLIENT UNBLOCK 99999;SLOWLOG GET -2;SPUBLISH a b\
        """
            .split(";", -1);
    // Redis keeps what a client read before it stopped tracking, and Ebb need not.
    String script =
        new SplittableRandom(protocol)
            .ints(5_000, 0, requests.length)
            .mapToObj(drawn -> requests[drawn])
            .map(request -> request.endsWith("off") ? request + "\nMSET a 1 b 1" : request)
            .collect(Collectors.joining("\n", "HELLO " + protocol + "\n", "\nDISCARD"));
    try (Peer redis = Peer.startRedis("--save", "")) {
      List<Object> expected = Transcript.of(redis, script);
      List<Object> actual = Transcript.of(server, script);
      for (int i = 1; i < expected.size(); i++) {
        assertThat(actual.get(i))
            .as("reply %d, after %s", i, expected.subList(Math.max(0, i - 12), i))
            .isEqualTo(expected.get(i));
      }
    }
  }

  @Test
  void keyIsInvalidatedOnceForEachRead() {
    track("\nGET a");
    writer.send("SET b 1\nSET a 1\nSET a 2\n");
    assertThat(cache.replies()).containsExactly(invalidation("a"));
  }

  @Test
  void expiryAndEvictionInvalidateDespiteNoLoop() {
    track("NOLOOP\nSET a 1 PX 10\nSET b 1\nMGET a b");
    server.advance(Duration.ofMillis(10));
    assertThat(cache.replies()).isEmpty();
    server.advance(Duration.ofMillis(1));
    assertThat(cache.replies()).containsExactly(invalidation("a"));

    cache.send("CONFIG SET maxmemory-policy allkeys-random maxmemory 1\n");
    server.advance(Duration.ofMillis(1));
    assertThat(cache.replies()).containsExactly(OK, invalidation("b"));
  }

  @Test
  void swappedDatabasesInvalidateEverything() {
    track("\nGET a");
    writer.run("SWAPDB", 0, 1);
    assertThat(cache.replies())
        .contains(new Resp.Aggregate('>', List.of("invalidate", new Resp.Line('_', ""))));
  }

  @Test
  void broadcastGathersATurnsKeysUnderEachPrefix() {
    track("BCAST PREFIX a PREFIX b NOLOOP");
    writer.deliver("MSET a1 x a2 x b1 x c1 x\n");
    cache.send("MSET a1 y a3 y\n");
    assertThat(cache.replies()).containsExactly(OK, invalidation("a1", "a2"), invalidation("b1"));
    assertThat(cache.run("CLIENT", "TRACKING", "ON", "BCAST", "PREFIX", "ab").toString())
        .contains("Prefix 'ab' overlaps with an existing prefix 'a'.");

    writer.replies();
    cache.disconnect();
    assertThat(info("tracking_total_prefixes")).isZero();
  }

  @Test
  void redirectReachesASubscriberUntilItLeaves() {
    TestClient listener = server.connect();
    listener.run("SUBSCRIBE", "__redis__:invalidate");
    track("REDIRECT 3\nMGET a b");
    writer.run("SET", "a", "1");
    assertThat(listener.replies())
        .containsExactly(List.of("message", "__redis__:invalidate", List.of("a")));

    listener.disconnect();
    writer.run("SET", "b", "1");
    assertThat(cache.replies())
        .containsExactly(new Resp.Aggregate('>', List.of("tracking-redir-broken", 3L)));
  }

  @Test
  void keyReadLongestAgoMakesRoom() {
    track("\nMGET a b c\nGET a");
    writer.run("CONFIG", "SET", "tracking-table-max-keys", 2);
    cache.send("EXISTS d\n");
    assertThat(cache.replies()).containsExactly(invalidation("b"), 0L, invalidation("c"));
    assertThat(info("tracking_total_items")).isEqualTo(2);
  }

  @Test
  void whatTheHeapCannotHoldIsInvalidated() {
    track("");
    IntStream.range(0, 200).forEach(i -> cache.send(Resp.encode("GET", "k".repeat(60_000) + i)));
    cache.send(Resp.encode("GET", "k".repeat(70_000)));

    long invalidated = cache.replies().stream().filter(Resp.Aggregate.class::isInstance).count();
    assertThat(info("tracking_total_keys")).isLessThan(140).isEqualTo(201 - invalidated);
  }
}
