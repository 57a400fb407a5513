package dev.ebb.rdb;

import static dev.ebb.testing.Resp.OK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Damages payloads of every encoding at random. {@code -Debb.seed} chooses another run. */
class DamageTest {
  private static final int MAX_PAYLOAD_BYTES = 1_500;
  private static final int TRIES_PER_PAYLOAD = 150;
  private static final Resp.Line BAD_FORMAT = Resp.error("ERR Bad data format");
  private static final String TELLING_BYTES =
      "\0\1\2?@\u007f\u0080\u0081\u00c3\u00f0\u00f4\u00fe\u00ff";

  private final SplittableRandom random = new SplittableRandom(Long.getLong("ebb.seed", 1));
  @AutoClose private final TestServer server = new TestServer();
  private final TestClient client = server.connect();

  private static List<String> payloadsOf(String name) throws IOException {
    if (name.equals("old")) {
      return OldForms.payloads().toList();
    }
    if (name.equals("Ebb")) {
      try (TestServer source = new TestServer()) {
        return samplesOf(source.connect()::run, true);
      }
    }
    try (RealServer peer = RealServer.start(name)) {
      // Damage to a compressed string would seldom get as far as what is packed in it.
      peer.run("CONFIG", "SET", "rdbcompression", "no");
      return samplesOf(peer, name.equals("Redis"));
    }
  }

  private static List<String> samplesOf(Function<Object[], Object> source, boolean withNewer) {
    Samples.addCommon(source);
    if (withNewer) {
      Samples.addNewerStreams(source);
    }
    Map<String, String> payloads = Payloads.dumpAll(source);
    payloads.keySet().removeIf(key -> key.startsWith("string "));
    return payloads.values().stream().filter(each -> each.length() <= MAX_PAYLOAD_BYTES).toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Ebb", "old", "Redis", "Valkey"})
  void damageIsRefusedAndChangesNothingOrGivesAValueThatRedisLoads(String source)
      throws IOException {
    int refused = 0;
    List<String> payloads = payloadsOf(source);
    try (RealServer redis = RealServer.start("Redis")) {
      for (String payload : payloads) {
        for (int i = 0; i < TRIES_PER_PAYLOAD; i++) {
          String damaged =
              Payloads.seal(damage(Payloads.bodyOf(payload)), Payloads.versionOf(payload));
          if (isRefused(damaged, BAD_FORMAT)) {
            refused++;
          } else if (client.run("DUMP", "k") instanceof String again) {
            assertThat(client.run("RESTORE", "k", 0, again, "REPLACE"))
                .as(hex(damaged))
                .isEqualTo(OK);
            assertThat(redis.run("RESTORE", "k", 0, again, "REPLACE"))
                .as(hex(damaged))
                .isEqualTo(OK);
          }
        }
      }
    }
    assertThat(refused).isGreaterThan(payloads.size() * TRIES_PER_PAYLOAD / 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Ebb", "old"})
  void aCutOrAWrongChecksumIsAlwaysRefused(String source) throws IOException {
    for (String payload : payloadsOf(source)) {
      String body = Payloads.bodyOf(payload);
      for (int length = 0; length < body.length(); length++) {
        String cut = Payloads.seal(body.substring(0, length), Payloads.versionOf(payload));
        assertThat(isRefused(cut, BAD_FORMAT)).as(hex(cut)).isTrue();
      }
      String unsealed = "x" + payload.substring(1);
      assertThat(isRefused(unsealed, Resp.error("ERR DUMP payload version or checksum are wrong")))
          .isTrue();
    }
  }

  @Test
  void asInRedisAChecksumOfZeroAndBytesAfterTheValuePass() {
    client.run("SET", "k", "hello");
    String payload = (String) client.run("DUMP", "k");
    String unchecked = payload.substring(0, payload.length() - 8) + "\0".repeat(8);
    String padded = Payloads.seal(Payloads.bodyOf(payload) + "xx", Payloads.versionOf(payload));

    client.run("RESTORE", "unchecked", 0, unchecked);
    client.run("RESTORE", "padded", 0, padded);

    assertThat(client.run("MGET", "unchecked", "padded")).isEqualTo(List.of("hello", "hello"));
  }

  @Test
  void noGroupIsWrittenAsAheadOfItsStream() {
    client.run("XADD", "s", "1-1", "a", 1);
    client.run("XGROUP", "CREATE", "s", "g", "$", "ENTRIESREAD", 1);
    client.run("XDEL", "s", "1-1");
    client.run("XSETID", "s", "1-1", "ENTRIESADDED", 0);

    client.run("RESTORE", "copy", 0, client.run("DUMP", "s"));

    assertThat(client.run("XINFO", "GROUPS", "copy").toString()).contains("entries-read, 0");
  }

  /** A refusal has to leave the key, the log and the memory in use as they were. */
  private boolean isRefused(String payload, Resp.Line error) {
    client.run("FLUSHALL");
    client.run("SET", "k", "kept", "PX", 5_000);
    server.advance(Duration.ZERO);
    long usedBytes = server.state().store.usedBytes();
    long writes = server.state().effects.dirty();
    Object reply = client.run("RESTORE", "k", 0, payload, "REPLACE");
    if (reply.equals(OK)) {
      return false;
    }
    server.advance(Duration.ZERO);
    assertThat(
            List.of(
                reply,
                client.run("GET", "k"),
                client.run("PTTL", "k"),
                server.state().effects.dirty(),
                server.state().store.usedBytes()))
        .as(() -> hex(payload))
        .containsExactly(error, "kept", 5_000L, writes, usedBytes);
    return true;
  }

  private String damage(String body) {
    StringBuilder bytes = new StringBuilder(body);
    for (int left = 1 + random.nextInt(2); left > 0 && !bytes.isEmpty(); left--) {
      int at = random.nextInt(bytes.length());
      int end = Math.min(bytes.length(), at + 1 + random.nextInt(20));
      switch (random.nextInt(6)) {
        case 0 -> bytes.delete(at, end);
        case 1 -> bytes.insert(at, bytes.substring(at, end));
        case 2 -> bytes.setCharAt(at, TELLING_BYTES.charAt(random.nextInt(TELLING_BYTES.length())));
        case 3 -> bytes.replace(at, end, "\u00ff".repeat(end - at));
        default -> bytes.setCharAt(at, (char) (bytes.charAt(at) ^ (1 << random.nextInt(8))));
      }
    }
    return bytes.toString();
  }

  private static String hex(String payload) {
    return HexFormat.of().formatHex(payload.getBytes(ISO_8859_1));
  }
}
