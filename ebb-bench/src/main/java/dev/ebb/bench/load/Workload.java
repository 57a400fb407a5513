package dev.ebb.bench.load;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ebb.bench.client.Request;
import dev.ebb.bench.session.Keys;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * An endless stream of requests that all have the same right reply. Requests are encoded once, and
 * only the key's digits change, so producing one allocates nothing.
 */
public final class Workload {
  private static final String OK = "+OK\r\n";
  private static final long SEED = 1;
  private static final int FRESH_SHAPES = 900;

  private final String name;
  private final byte[][] templates;
  private final int keyOffset;
  private final LongSupplier keyNumbers;
  private final String reply;
  private int nextTemplate;

  private Workload(
      String name, List<byte[]> templates, Keys keys, LongSupplier keyNumbers, String reply) {
    this.name = name;
    this.templates = templates.toArray(byte[][]::new);
    this.keyOffset =
        new String(templates.get(0), US_ASCII).indexOf(new String(keys.name(0), US_ASCII));
    this.keyNumbers = keyNumbers;
    this.reply = reply;
  }

  /** Reads keys at random, all of which hold {@code value}. */
  public static Workload get(Keys keys, byte[] value) {
    String reply = "$" + value.length + "\r\n" + new String(value, US_ASCII) + "\r\n";
    return new Workload(
        "GET", List.of(Request.of("GET", keys.name(0))), keys, anyIssued(keys), reply);
  }

  /** Overwrites keys at random and renews their TTLs. */
  public static Workload overwrite(Keys keys, byte[] value, int ttlSeconds) {
    byte[] set = Request.of("SET", keys.name(0), value, "EX", ttlSeconds);
    return new Workload("SET EX", List.of(set), keys, anyIssued(keys), OK);
  }

  /** Writes new keys, with values of 16 to 512 bytes and TTLs of 100 to 999 ms. */
  public static Workload fresh(Keys keys) {
    var random = new SplittableRandom(SEED);
    List<byte[]> sets =
        IntStream.range(0, FRESH_SHAPES)
            .mapToObj(
                i ->
                    Request.of(
                        "SET",
                        keys.name(0),
                        Keys.value(16 << (i % 6)),
                        "PX",
                        random.nextInt(100, 1_000)))
            .toList();
    return new Workload("fresh keys", sets, keys, keys::issue, OK);
  }

  private static LongSupplier anyIssued(Keys keys) {
    var random = new SplittableRandom(SEED);
    return () -> random.nextLong(keys.issued());
  }

  public String name() {
    return name;
  }

  String reply() {
    return reply;
  }

  int maxRequestBytes() {
    return IntStream.range(0, templates.length).map(i -> templates[i].length).max().orElseThrow();
  }

  void putNext(ByteBuffer out) {
    byte[] request = templates[nextTemplate];
    nextTemplate = nextTemplate + 1 == templates.length ? 0 : nextTemplate + 1;
    Keys.renumber(request, keyOffset, keyNumbers.getAsLong());
    out.put(request);
  }
}
