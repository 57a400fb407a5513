package dev.ebb.differential;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.differential.Side.Outcome;
import dev.ebb.testing.Peer;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.text.StringEscapeUtils;

/** A real Redis and Ebb side by side. Each request goes to both, and fails if they differ. */
final class Duel implements AutoCloseable {
  /** A low limit on strings keeps LCS quick, and has it refuse at times. */
  private static final List<String> SHARED_FLAGS =
      List.of("--notify-keyspace-events", "KEAnmocSTIV", "--proto-max-bulk-len", "1mb");

  private static final int REMEMBERED_REQUESTS = 12;

  private final Peer peer;
  private final TestServer server;
  private final Follower follower;
  private final List<Socket> sockets = new ArrayList<>();
  private final Side redis;
  private final Side ebb;
  private final Deque<List<String>> history = new ArrayDeque<>();

  /** Both servers leave expired keys until a command meets them. */
  Duel(int protocol) throws IOException {
    peer = Peer.startRedis(flags("--save", "", "--enable-debug-command", "local"));
    server = new TestServer(flags("--expire-strategy", "lazy"));
    server.clock().step(Duration.between(server.clock().instant(), Instant.now()));
    follower = new Follower(server);
    redis = new Side(linkToRedis(), linkToRedis(), protocol);
    ebb = new Side(linkToEbb(), linkToEbb(), protocol);
    assertThat(redis.run(List.of("DEBUG", "SET-ACTIVE-EXPIRE", "0")).lastReply())
        .isEqualTo(Resp.OK);
  }

  private static String[] flags(String... own) {
    return Stream.concat(SHARED_FLAGS.stream(), Stream.of(own)).toArray(String[]::new);
  }

  /** Runs a request on both servers, and returns Ebb's reply. */
  Object run(List<String> request) {
    if (AllowedDifferences.walksKeys(request)) {
      reclaimExpiredKeys();
    }
    if (StreamDifferences.readsTheClock(request)) {
      run("XSETID", request.get(1), "" + StreamGenerator.FIRST_MILLIS);
    }
    remember(request);
    Outcome expected = redis.run(request);
    Outcome actual = ebb.run(request);
    if (expected.replies().size() == 1 || !AllowedDifferences.mayGetAReplyTooMany(request)) {
      assertSame("number of replies", actual.replies().size(), expected.replies().size());
    }
    assertSame("events", actual.events(), expected.events());
    assertSame("counters", actual.counters(), expected.counters());
    if (!Objects.equals(actual.lastReply(), expected.lastReply())) {
      if (!AllowedDifferences.excuses(request, expected.lastReply(), actual.lastReply())) {
        assertSame("reply", actual.lastReply(), expected.lastReply());
      }
      if (AllowedDifferences.name(request).equals("SPOP")) {
        popAsRedisDid(request.get(1), actual.lastReply(), expected.lastReply());
      }
      if (AllowedDifferences.name(request).equals("HINCRBYFLOAT")) {
        run("HSETEX", request.get(1), "KEEPTTL", "FIELDS", "1", request.get(2), "0.5");
      } else if (AllowedDifferences.addsFloats(request)
          && run("EXISTS", request.get(1)).equals(1L)) {
        run("SET", request.get(1), "0.5", "KEEPTTL");
      }
    }
    return actual.lastReply();
  }

  /** Puts back what Ebb drew, and takes what Redis drew, unless both have emptied the set. */
  private void popAsRedisDid(String key, Object ofEbb, Object ofRedis) {
    if (run("EXISTS", key).equals(1L)) {
      changeOnEbbAlone("SADD", key, AllowedDifferences.elements(ofEbb));
      changeOnEbbAlone("SREM", key, AllowedDifferences.elements(ofRedis));
    }
  }

  private void changeOnEbbAlone(String name, String key, List<Object> members) {
    for (Object member : members) {
      assertSame(
          name + " that aligns", ebb.run(List.of(name, key, (String) member)).lastReply(), 1L);
    }
  }

  Object run(String... request) {
    return run(List.of(request));
  }

  private void remember(List<String> request) {
    history.addLast(request);
    if (history.size() > REMEMBERED_REQUESTS) {
      history.removeFirst();
    }
  }

  /** Runs requests between MULTI and EXEC on both servers, and returns Ebb's reply to EXEC. */
  Object runTransaction(List<List<String>> parts) {
    List<List<String>> requests = new ArrayList<>(parts);
    requests.add(0, List.of("MULTI"));
    requests.add(List.of("EXEC"));
    requests.forEach(this::remember);
    Outcome expected = redis.runTogether(requests);
    Outcome actual = ebb.runTogether(requests);
    if (expected.lastReply() instanceof List<?> ofRedis
        && actual.lastReply() instanceof List<?> ofEbb) {
      assertSame("number of replies", ofEbb.size(), ofRedis.size());
      for (int i = 0; i < parts.size(); i++) {
        if (!Objects.equals(ofEbb.get(i), ofRedis.get(i))
            && !AllowedDifferences.excuses(parts.get(i), ofRedis.get(i), ofEbb.get(i))) {
          assertSame("reply " + i, ofEbb.get(i), ofRedis.get(i));
        }
      }
    } else {
      assertSame("replies", actual.replies(), expected.replies());
    }
    assertSame("events", actual.events(), expected.events());
    assertSame("counters", actual.counters(), expected.counters());
    return actual.lastReply();
  }

  /** Compares every key's value and deadline, and returns the number of keys. */
  int compareData() {
    int keys = 0;
    for (int database = 0; database < 16; database++) {
      run("SELECT", "" + database);
      for (Object key : (List<?>) run("KEYS", "*")) {
        compareValue((String) key);
        run("PEXPIRETIME", (String) key);
        keys++;
      }
      run("DBSIZE");
    }
    run("SELECT", "0");
    follower.assertCaughtUp();
    run("CONFIG", "RESETSTAT"); // Reading the data has counted as hits on one side only.
    return keys;
  }

  private void compareValue(String key) {
    switch (((Resp.Line) run("TYPE", key)).text()) {
      case "hash" -> compareFields(key);
      case "set" -> run("SMEMBERS", key);
      case "zset" -> run("ZRANGE", key, "0", "-1", "WITHSCORES");
      case "stream" -> run("XINFO", "STREAM", key, "FULL", "COUNT", "0");
      case "list" -> run("LRANGE", key, "0", "-1");
      default -> run("GET", key);
    }
  }

  private void compareFields(String key) {
    run("HGETALL", key);
    List<?> fields = (List<?>) run("HKEYS", key);
    List<String> request =
        new ArrayList<>(List.of("HPEXPIRETIME", key, "FIELDS", "" + fields.size()));
    fields.forEach(field -> request.add((String) field));
    run(request);
  }

  private void reclaimExpiredKeys() {
    List<String> scan = List.of("SCAN", "0", "COUNT", "100000");
    assertSame(
        "expired keys",
        AllowedDifferences.sorted(ebb.run(scan).events()),
        AllowedDifferences.sorted(redis.run(scan).events()));
  }

  private void assertSame(String what, Object ofEbb, Object ofRedis) {
    assertThat(ofEbb)
        .as(() -> "the " + what + " of the last of\n" + describeHistory())
        .isEqualTo(ofRedis);
  }

  private String describeHistory() {
    return history.stream()
        .map(request -> request.stream().map(Duel::quote).collect(Collectors.joining(" ")))
        .collect(Collectors.joining("\n"));
  }

  private static String quote(String argument) {
    return '"'
        + StringEscapeUtils.escapeJava(argument.substring(0, Math.min(40, argument.length())))
        + '"';
  }

  private Side.Link linkToEbb() {
    TestClient client = server.connect();
    return (requests, isLast) -> {
      client.send(requests);
      return client.replies();
    };
  }

  private Side.Link linkToRedis() throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), peer.port());
    sockets.add(socket);
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(60_000);
    InputStream input = new BufferedInputStream(socket.getInputStream());
    return (requests, isLast) -> {
      try {
        socket.getOutputStream().write(requests.getBytes(ISO_8859_1));
        List<Object> replies = new ArrayList<>();
        do {
          replies.add(Resp.decode(input));
        } while (!isLast.test(replies.get(replies.size() - 1)));
        return replies;
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  @Override
  public void close() throws IOException {
    peer.close();
    server.close();
    follower.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }
}
