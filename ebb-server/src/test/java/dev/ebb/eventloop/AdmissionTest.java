package dev.ebb.eventloop;

import static dev.ebb.testing.Replies.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.commands.Commands;
import dev.ebb.testing.Replies;
import dev.ebb.testing.ServerFixture;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the writes to collections ask of {@code maxmemory}. */
final class AdmissionTest extends ServerFixture {
  private void leaveRoomFor(long bytes, String policy) {
    run("CONFIG SET maxmemory-policy " + policy + " maxmemory " + (info("used_memory") + bytes));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SINTERSTORE d a b",
        "SDIFFSTORE d a c",
        "ZINTERSTORE d 2 a b",
        "ZDIFFSTORE d 2 a c"
      })
  void aSmallResultOfLargeSetsEvictsNothing(String command) {
    repeat(10_000, "SADD a a#;SADD b b#;SADD c a#");
    send("SADD a shared;SADD b shared");
    leaveRoomFor(20_000, "allkeys-lru");

    assertThat(run(command)).isEqualTo(1L);
    assertThat(info("evicted_keys")).isZero();
  }

  @Test
  void aLargeIntersectionIsRefusedIfNothingCanMakeRoom() {
    repeat(10_000, "SADD a a#");
    leaveRoomFor(20_000, "noeviction");

    assertError(run("SINTERSTORE d a a"), "OOM");
    assertThat(run("EXISTS d")).isEqualTo(0L);
  }

  @Test
  void aSortedSetAsksForBothCopiesOfAMember() {
    run("CONFIG SET maxmemory 1500kb");

    assertError(client.run("ZADD", "z", 1, "m".repeat(1 << 20)), "OOM");
  }

  @Test
  void aGroupThatWouldFillTheMemoryIsGivenNothing() {
    try (TestServer small = new TestServer(12 << 20, Commands.table())) {
      TestClient reader = small.connect();
      reader.send("XGROUP CREATE s g 0 MKSTREAM\n" + "XADD s * f v\n".repeat(50_000));
      reader.replies();

      assertError(reader.run("XREADGROUP", "GROUP", "g", "c", "STREAMS", "s", ">"), "OOM");
      assertThat(Replies.list(reader.run("XPENDING", "s", "g"))).startsWith(0L);
    }
  }
}
