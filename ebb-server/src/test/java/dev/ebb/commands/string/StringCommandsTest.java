package dev.ebb.commands.string;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.ebb.stats.Counter;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a comparison with Redis on small data cannot show: size, memory and exact arithmetic. */
class StringCommandsTest {
  private static final int MB = 1 << 20;
  private static final Object OOM =
      Resp.error("OOM command not allowed when used memory > 'maxmemory'.");
  private static final Object TOO_LONG =
      Resp.error("ERR string exceeds maximum allowed size (proto-max-bulk-len)");

  private final TestServer server = new TestServer();
  private final TestClient client = server.connect();

  @AfterEach
  void stop() {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({"1,3800", "1,3801", "300,10", "70000,10", "1,3000000", "2000000,2000000"})
  void largeValuesAndLongKeysPassThroughEveryKindOfCommand(int keyLength, int valueLength) {
    String key = text(keyLength, 1);
    String other = key + "2";
    String value = text(valueLength, 2);

    client.run("SET", key, value, "EX", 100);
    assertThat(client.run("APPEND", key, value)).isEqualTo(2L * valueLength);
    client.run("SETRANGE", key, valueLength - 1, "xy");
    String changed = value.substring(0, valueLength - 1) + "xy" + value.substring(1);
    assertThat(client.run("GETRANGE", key, 5, -2))
        .isEqualTo(changed.substring(5, changed.length() - 1));
    assertThat(client.run("COPY", key, other)).isEqualTo(1L);
    assertThat(client.run("SET", key, value, "IFDEQ", client.run("DIGEST", other), "GET"))
        .isEqualTo(changed);
    assertThat(client.run("DELEX", other, "IFEQ", changed)).isEqualTo(1L);
    client.run("RENAME", key, other);
    assertThat(client.run("KEYS", "*")).isEqualTo(List.of(other));
    assertThat(client.run("RANDOMKEY")).isEqualTo(other);
    client.run("MOVE", other, 1);
    client.run("SELECT", 1);
    assertThat(client.run("GETEX", other, "PX", 5)).isEqualTo(value);
    assertThat(client.run("GETDEL", other)).isEqualTo(value);

    server.advance(Duration.ofSeconds(200));
    assertThat(server.state().store.keyspace().memoryUse().records().bytes()).isZero();
    assertThat(server.state().store.usedBytes()).isLessThan(100_000);
  }

  @Test
  void aStringGrowsToTheLimitAndNoFurther() {
    client.run("CONFIG", "SET", "proto-max-bulk-len", "1mb");

    assertThat(client.run("SETRANGE", "k", MB, "x")).isEqualTo(TOO_LONG);
    assertThat(client.run("SETRANGE", "k", MB - 1, "x")).isEqualTo((long) MB);
    assertThat(client.run("APPEND", "k", "x")).isEqualTo(TOO_LONG);
    assertThat(client.run("APPEND", "k", "")).isEqualTo((long) MB);

    client.run("CONFIG", "SET", "proto-max-bulk-len", "100gb");
    assertThat(client.run("SETRANGE", "k", Integer.MAX_VALUE, "x")).isEqualTo(TOO_LONG);
  }

  @Test
  void aWriteThatCanNeverFitIsRefusedBeforeAnythingIsEvicted() {
    client.run("CONFIG", "SET", "maxmemory", "4mb", "maxmemory-policy", "allkeys-lru");
    client.run("SET", "small", "v");
    client.run("SET", "large", text(3 * MB, 1));
    String huge = text(5 * MB, 2);
    String half = huge.substring(0, huge.length() / 2);

    List<List<?>> writes =
        List.of(
            List.of("SETRANGE", "k", 500 * MB, "x"),
            List.of("SET", "k", huge),
            List.of("SETNX", "k", huge),
            List.of("SETEX", "k", 9, huge),
            List.of("GETSET", "small", huge),
            List.of("APPEND", "large", half),
            List.of("MSET", "a", half, "b", half),
            List.of("MSETNX", "a", half, "b", half),
            List.of("MSETEX", 2, "a", half, "b", half),
            List.of("COPY", "large", "k"));
    for (List<?> write : writes) {
      assertThat(client.run(write.toArray())).as("%s", write.get(0)).isEqualTo(OOM);
    }
    assertThat(client.run("EXISTS", "small", "large")).isEqualTo(2L);
    assertThat(client.run("DBSIZE")).isEqualTo(2L);
  }

  @Test
  void aWriteThatAddsNothingEvictsNothing() {
    client.run("CONFIG", "SET", "maxmemory", "4mb", "maxmemory-policy", "allkeys-lru");
    String large = text(3 * MB, 1);
    client.run("MSET", "small", "v", "large", large);

    assertThat(client.run("SETRANGE", "large", MB, "x")).isEqualTo(3L * MB);
    assertThat(client.run("SETRANGE", "k", 500 * MB, "")).isEqualTo(0L);
    assertThat(client.run("SETNX", "small", large)).isEqualTo(0L);
    assertThat(client.run("SET", "small", large, "NX")).isNull();
    assertThat(client.run("COPY", "large", "small")).isEqualTo(0L);
    assertThat(client.run("SET", "large", large)).isEqualTo(Resp.OK);
    server.advance(Duration.ZERO);
    assertThat(client.run("EXISTS", "small", "large")).isEqualTo(2L);
  }

  @Test
  void lcsTakesALongStringAndKeepsNoBuffer() {
    client.run("SETRANGE", "long", 5 * MB, "abc");
    client.run("SET", "short", "axc");
    long buffers = server.state().buffers.meter().bytes();

    assertThat(client.run("LCS", "long", "short")).isEqualTo("ac");
    assertThat(client.run("LCS", "short", "long")).isEqualTo("ac");
    assertThat(client.run("LCS", "long", "long")).asString().contains("exceeds proto-max-bulk-len");
    assertThat(server.state().buffers.meter().bytes()).isEqualTo(buffers);
  }

  @Test
  void floatsAddExactlyWithinRedissRange() {
    client.run("SET", "k", "1000");
    assertThat(client.run("INCRBYFLOAT", "k", "0.1")).isEqualTo("1000.1");

    client.run("SET", "k", "1e4932");
    assertThat(client.run("INCRBYFLOAT", "k", "1e4932"))
        .isEqualTo(Resp.error("ERR increment would produce NaN or Infinity"));
    assertThat(client.run("INCREX", "k", "BYFLOAT", 1, "UBOUND", "-1e4932", "SATURATE"))
        .isEqualTo(Resp.error("ERR applied increment would be Infinity"));
    assertThat(client.run("GET", "k")).isEqualTo("1e4932");
  }

  @Test
  void aClientThatHearsItsOwnMissesGetsThemOutsideItsReply() {
    client.run("CONFIG", "SET", "notify-keyspace-events", "Em");
    client.run("HELLO", 3);
    client.run("SET", "k", "v");
    client.run("PSUBSCRIBE", "*");

    client.send(Resp.encode("MGET", "k", "absent", "k"));
    assertThat(client.replies()).hasSize(2).contains(List.of("v", new Resp.Line('_', ""), "v"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GET k",
        "SET k 1",
        "SET k 1 EX 100",
        "SET k 1 px 100000",
        "INCR k",
        "EXPIRE k 100",
        "TTL k",
        "EXISTS k",
        "DEL absent",
        "MGET k absent k"
      })
  void hotCommandsAllocateNothing(String command) {
    client.run("SET", "k", 1);

    // The smallest object would take 16 bytes.
    assertThat(bytesAllocatedBy(command)).isLessThan(8);
  }

  @Test
  void dumpingAShortStringAllocatesNoCompressionTable() {
    client.run("SET", "k", "long enough to be worth compressing");

    assertThat(bytesAllocatedBy("DUMP k")).isLessThan(4 << 10);
  }

  private long bytesAllocatedBy(String command) {
    int times = 20_000;
    String pipeline = Resp.encode((Object[]) command.split(" ")).repeat(times);
    client.send(Resp.encode("CLIENT", "REPLY", "OFF") + pipeline);
    client.deliver(pipeline);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long before = threads.getCurrentThreadAllocatedBytes();
    server.serveClients();
    long allocated = threads.getCurrentThreadAllocatedBytes() - before;

    assertThat(server.state().statistics.total(Counter.TOTAL_COMMANDS_PROCESSED))
        .isGreaterThan(2L * times);
    return allocated / times;
  }

  private static String text(int length, long seed) {
    byte[] bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return new String(bytes, ISO_8859_1);
  }
}
