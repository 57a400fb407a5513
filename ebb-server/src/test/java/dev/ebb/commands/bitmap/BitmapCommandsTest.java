package dev.ebb.commands.bitmap;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.LoggedEffects;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Long strings against a model, the edges of BITFIELD, and memory. */
class BitmapCommandsTest {
  @AutoClose private final TestServer server = new TestServer();
  private final TestClient client = server.connect();
  private final SplittableRandom random = new SplittableRandom(1);

  private BitSet scatter(String key, int bits, int ones) {
    BitSet model = new BitSet();
    for (int bit : random.ints(ones, 0, bits).toArray()) {
      assertThat(client.run("SETBIT", key, bit, 1)).isEqualTo(model.get(bit) ? 1L : 0L);
      model.set(bit);
    }
    return model;
  }

  @Test
  void rangesAcrossChunksMatchAModel() {
    BitSet model = scatter("k", 300_000, 200);
    client.run("BITOP", "NOT", "inverse", "k");
    for (int i = 0; i < 500; i++) {
      int first = random.nextInt(model.length());
      int last = Math.min(model.length() - 1, first + random.nextInt(1 << random.nextInt(18)));
      long next = model.nextSetBit(first) <= last ? model.nextSetBit(first) : -1;

      assertThat(client.run("BITCOUNT", "k", first, last, "BIT"))
          .isEqualTo((long) model.get(first, last + 1).cardinality());
      assertThat(client.run("BITPOS", "k", 1, first, last, "BIT")).isEqualTo(next);
      assertThat(client.run("BITPOS", "inverse", 0, first, last, "BIT")).isEqualTo(next);
    }
  }

  /**
   * The pattern has a digit for each mix of sources; the first source counts 1, the next 2 and 4.
   */
  @ParameterizedTest
  @CsvSource({
    "AND,00000001",
    "OR,01111111",
    "XOR,01101001",
    "DIFF,01000000",
    "DIFF1,00101010",
    "ANDOR,00010101",
    "ONE,01101000"
  })
  void operatorsFollowTheirTruthTablesOnSourcesOfUnequalLength(String operator, String table) {
    client.run("SETRANGE", "a", 20_000, "U");
    client.run("SETRANGE", "b", 20_000, "3");
    client.run("SETRANGE", "c", 20_000, "\u000f" + "\0".repeat(29_999));

    assertThat(client.run("BITOP", operator, "a", "a", "b", "c")).isEqualTo(50_000L);
    assertThat(client.run("BITFIELD_RO", "a", "GET", "u8", "#20000"))
        .isEqualTo(List.of(Long.parseLong(table, 2)));
    assertThat(client.run("BITCOUNT", "a")).isEqualTo((long) table.replace("0", "").length());
  }

  @ParameterizedTest
  @CsvSource({
    "OVERFLOW SAT SET i8 0 -9223372036854775808 GET i8 0, '[0, -128]'",
    "SET i64 3 -2 OVERFLOW SAT INCRBY i64 3 -9223372036854775808, '[0, -9223372036854775808]'",
    "SET u63 1 5 OVERFLOW SAT INCRBY u63 1 9223372036854775807, '[0, 9223372036854775807]'",
    "SET u8 0 5 INCRBY u8 0 -9223372036854775807, '[0, 6]'",
    "OVERFLOW FAIL INCRBY u2 0 3 INCRBY u2 0 1 GET u2 0, '[3, null, 3]'",
    "SET i64 32730 -77 GET i64 32730 GET u4 32728, '[0, -77, 3]'"
  })
  void fieldsOverflowExactly(String steps, String reply) {
    assertThat(client.run((Object[]) ("BITFIELD k " + steps).split(" "))).hasToString(reply);
  }

  @Test
  void aStringThatOnlyFailedWritesHaveLengthenedIsLogged() {
    String command = "BITFIELD k OVERFLOW FAIL SET u2 100 9";

    assertThat(LoggedEffects.during(server, () -> client.run((Object[]) command.split(" "))))
        .contains(command);
    assertThat(client.run("STRLEN", "k")).isEqualTo(13L);
  }

  @Test
  void aBitIsSetInPlaceWhereACopyWouldNotFit() {
    client.run("CONFIG", "SET", "maxmemory", "12mb", "maxmemory-policy", "noeviction");

    assertThat(client.run("SETBIT", "k", 64 << 20, 1)).isEqualTo(0L);
    assertThat(client.run("SETBIT", "k", 5, 1)).isEqualTo(0L);
    assertThat(client.run("BITOP", "NOT", "copy", "k")).asString().contains("OOM");
    assertThat(client.run("SETBIT", "k", 128 << 20, 1)).asString().contains("OOM");
    assertThat(client.run("BITFIELD", "k", "SET", "u1", 0, 1, "SET", "u1", 128 << 20, 1))
        .asString()
        .contains("OOM");
    assertThat(client.run("BITCOUNT", "k")).isEqualTo(2L);
  }
}
