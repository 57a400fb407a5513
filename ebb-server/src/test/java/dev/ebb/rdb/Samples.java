package dev.ebb.rdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Values that together take every encoding which Redis or Valkey writes. */
final class Samples {
  /** Deadlines and IDs lie after this time, which neither server's clock reaches. */
  static final long FUTURE = 8_000_000_000_000L;

  /** On both sides of each width in which an integer can be packed, and some that only seem one. */
  private static final List<String> NUMBERS =
      Stream.concat(
              IntStream.of(0, 7, 12, 15, 23, 31, 62)
                  .mapToObj(bits -> 1L << bits)
                  .flatMap(power -> Stream.of(power - 1, power, -power, -power - 1))
                  .map(String::valueOf),
              Stream.of("9223372036854775807", "-9223372036854775808", "007", "-0", "1.0", ""))
          .toList();

  private final Function<Object[], Object> client;
  private final SplittableRandom random = new SplittableRandom(1);

  private Samples(Function<Object[], Object> client) {
    this.client = client;
  }

  /** Fills a server with what all three have. */
  static void addCommon(Function<Object[], Object> client) {
    Samples samples = new Samples(client);
    samples.strings();
    samples.collections("small", 5, 8);
    samples.collections("many", 1_500, 8);
    samples.collections("wide", 3, 40_000);
    samples.numbers();
    samples.streams();
  }

  /** Adds the streams whose state Valkey lacks. */
  static void addNewerStreams(Function<Object[], Object> client) {
    Samples samples = new Samples(client);
    for (String key : List.of("idempotent", "released")) {
      samples.run("XADD", key, FUTURE, "f", "v");
      samples.run("XCFGSET", key, "IDMP-DURATION", 500, "IDMP-MAXSIZE", 3);
      for (int i = 0; i < 9; i++) {
        samples.run("XADD", key, "IDMP", "p" + i % 2, "i" + i / 2 % 4, "*", "f", i);
      }
      samples.run("XADD", key, "IDMPAUTO", "auto", "*", "a", 1, "b", 2);
    }
    samples.run("XGROUP", "CREATE", "released", "g", 0);
    samples.run("XREADGROUP", "GROUP", "g", "c", "COUNT", 4, "STREAMS", "released", ">");
    samples.run("XNACK", "released", "g", "FATAL", "IDS", 2, FUTURE + "-3", FUTURE + "-1");
  }

  private void strings() {
    NUMBERS.forEach(number -> run("SET", "string " + number, number));
    for (int length : List.of(63, 64, 16_383, 16_384, 100_000)) {
      run("SET", "noise " + length, noise(length), "PXAT", FUTURE + length);
      run("SET", "compressible " + length, (noise(50) + "\0".repeat(300)).repeat(length / 350 + 1));
    }
  }

  private void collections(String name, int size, int length) {
    for (int i = 0; i < size; i++) {
      String element = i + noise(length);
      run("RPUSH", name + " list", element);
      run("SADD", name + " set", element);
      run("SADD", name + " integers", i * 1_000_003L);
      run("ZADD", name + " zset", i == 0 ? "-inf" : i / 4.0, element);
      run("HSET", name + " hash", element, noise(length));
      run("HSET", name + " timed", element, i);
      if (i % 3 != 1) {
        run(
            "HPEXPIREAT",
            name + " timed",
            FUTURE + random.nextLong(1L << 40),
            "FIELDS",
            1,
            element);
      }
    }
    run("PEXPIREAT", name + " timed", FUTURE + 1);
    run("PEXPIREAT", name + " list", FUTURE + 2);
  }

  private void numbers() {
    for (String number : NUMBERS) {
      run("RPUSH", "numbers list", number);
      run("SADD", "numbers set", number);
      run("HSET", "numbers hash", number, number);
      run("XADD", "numbers stream", FUTURE + "-*", number, number);
    }
    run("SADD", "numbers of 2 bytes", -32_768, 32_767);
    run("SADD", "numbers of 8 bytes", Long.MIN_VALUE, 0, Long.MAX_VALUE);
    run("ZADD", "numbers zset", "inf", "a", "-1e300", "b", "0.1", "c", 1L << 53, "d");
  }

  private void streams() {
    run("XGROUP", "CREATE", "empty stream", "g", "$", "MKSTREAM");
    run("XADD", "emptied stream", "MAXLEN", 0, "5-5", "f", "v");
    for (String id : List.of("0-1", "0-18446744073709551615", "5000-2", "18446744073709551615-0")) {
      run("XADD", "far IDs", id, "f", "v");
    }
    // The lengths at which a listpack's item gets a longer head, or a longer trailer.
    for (int edge : List.of(63, 125, 4_095, 16_378, 2_097_146)) {
      for (int length = edge - 1; length <= edge + 1; length++) {
        run("XADD", "wide stream", length, "f", "v".repeat(length), "next", "v");
      }
    }
    List<Object> fields = new ArrayList<>(List.of("XADD", "many fields", 1));
    IntStream.range(0, 70_000).forEach(fields::add);
    run(fields.toArray());
    groupedStream("small stream", 12);
    groupedStream("many stream", 1_500);
  }

  private void groupedStream(String key, int size) {
    for (int id = 1; id <= size; id++) {
      run("XADD", key, id + "-" + id % 3, id % 7 == 0 ? "other" : "f", noise(id % 20), "g", id);
    }
    run("XGROUP", "CREATE", key, "busy", 0);
    run("XGROUP", "CREATE", key, "idle", "$");
    run("XGROUP", "CREATECONSUMER", key, "busy", "never active");
    for (String consumer : List.of("b", "a", "b")) {
      run("XREADGROUP", "GROUP", "busy", consumer, "COUNT", size / 4, "STREAMS", key, ">");
    }
    run("XCLAIM", key, "busy", "a", 0, "3-0", "TIME", 0, "RETRYCOUNT", 1L << 40);
    run("XACK", key, "busy", "4-1");
    run("XDEL", key, "5-2", "6-0");
    run("XTRIM", key, "MINID", 2);
    run("PEXPIREAT", key, FUTURE + 3);
  }

  private String noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return new String(bytes, ISO_8859_1);
  }

  private void run(Object... request) {
    Object reply = client.apply(request);
    assertThat(reply instanceof Resp.Line line && line.type() == '-')
        .as("%s: %s", request[0], reply)
        .isFalse();
  }
}
