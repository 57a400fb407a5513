package dev.ebb.rdb;

import static dev.ebb.testing.Resp.OK;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.testing.Replies;
import dev.ebb.testing.TestServer;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** Makes, moves and loads serialized values. A payload has one char for each byte. */
final class Payloads {
  static final int FOOTER_BYTES = 10;

  private Payloads() {}

  static String seal(String body, int version) {
    ByteBuffer payload =
        ByteBuffer.allocate(body.length() + FOOTER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    payload.put(body.getBytes(ISO_8859_1)).putShort((short) version);
    payload.putLong(Crc64.update(0, payload.array(), 0, payload.position()));
    return new String(payload.array(), ISO_8859_1);
  }

  static String bodyOf(String payload) {
    return payload.substring(0, payload.length() - FOOTER_BYTES);
  }

  static int versionOf(String payload) {
    return payload.charAt(payload.length() - FOOTER_BYTES);
  }

  static Map<String, String> dumpAll(Function<Object[], Object> server) {
    Map<String, String> payloads = new TreeMap<>();
    for (Object key : Replies.list(server.apply(new Object[] {"KEYS", "*"}))) {
      payloads.put((String) key, (String) server.apply(new Object[] {"DUMP", key}));
    }
    return payloads;
  }

  /** Copies every key with its deadline, and returns the payloads. */
  static Map<String, String> copyAll(
      Function<Object[], Object> from, Function<Object[], Object> to) {
    Map<String, String> payloads = dumpAll(from);
    payloads.forEach(
        (key, payload) -> {
          long deadline = Math.max(0, (long) from.apply(new Object[] {"PEXPIRETIME", key}));
          assertThat(
                  to.apply(new Object[] {"RESTORE", key, deadline, payload, "ABSTTL", "REPLACE"}))
              .as(key)
              .isEqualTo(OK);
        });
    return payloads;
  }

  /** Loads an RDB file, and compacts memory between the slices. */
  static void load(byte[] file, TestServer server) throws IOException {
    RdbReader.Listener deaf =
        new RdbReader.Listener() {
          @Override
          public void aux(Bytes name, Bytes value) {}

          @Override
          public void function(Bytes source) {}
        };
    var channel = Channels.newChannel(new ByteArrayInputStream(file));
    try (var reader =
        new RdbReader(channel, file.length, server.state().store.keyspace(), 16, deaf)) {
      while (reader.readSome()) {
        server.state().store.pool().compactSome();
      }
    }
  }

  /** Compares key by key, since a failure could not show all. */
  static void assertSame(Map<String, Object> actual, Map<String, Object> expected) {
    assertThat(actual.keySet()).isNotEmpty().isEqualTo(expected.keySet());
    assertThat(expected.keySet().stream().filter(key -> !expected.get(key).equals(actual.get(key))))
        .as("the keys that differ")
        .isEmpty();
  }
}
