package dev.ebb.commands.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.ManualClock;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StreamCommandsTest {
  private static final long NOW = ManualClock.START_MILLIS;

  @AutoClose private final StreamScript ebb = new StreamScript();

  @Test
  void idsFollowTheClockAndNeverGoBack() {
    assertThat(ebb.run("XADD s * f v")).isEqualTo(NOW + "-0");
    ebb.server.clock().step(Duration.ofSeconds(-5));
    assertThat(ebb.run("XADD s * f v")).isEqualTo(NOW + "-1");
    assertThat(ebb.run("XADD s 18446744073709551614-18446744073709551615 f v", "XADD s * f v"))
        .isEqualTo("18446744073709551615-0");
    assertThat(ebb.run("XSETID s 18446744073709551615-18446744073709551615", "XADD s * f v"))
        .contains("exhausted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "XADD s 0 f v",
        "XADD s 1 f v g",
        "XADD s NOMKSTREAM * f v",
        "XGROUP CREATE s g x MKSTREAM",
        "XADD s IDMP p i 1 f v"
      })
  void aRefusalLeavesNoKey(String line) {
    assertThat(ebb.effectsOf(line)).isEmpty();
    assertThat(ebb.run("EXISTS s")).isEqualTo("0");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "XDEL s 1 x",
        "XDELEX s IDS 2 1 x",
        "XACK s g 1 x",
        "XACKDEL s g IDS 2 1 x",
        "XNACK s g FAIL IDS 2 1 x",
        "XCLAIM s g d 0 1 x",
        "XREADGROUP GROUP g d STREAMS s s > x"
      })
  void aBadIdAfterAGoodOneChangesNothing(String line) {
    ebb.addEntries(2);
    String before =
        ebb.run(
            "XGROUP CREATE s g 0",
            "XREADGROUP GROUP g c COUNT 1 STREAMS s >",
            "XINFO STREAM s FULL");

    assertThat(ebb.run(line)).startsWith("-ERR");
    assertThat(ebb.run("XINFO STREAM s FULL")).isEqualTo(before);
  }

  @ParameterizedTest
  @CsvSource({
    "MAXLEN ~ 11,20",
    "MAXLEN ~ 5,30",
    "MAXLEN ~ 0,35",
    "MAXLEN ~ 0 LIMIT 29,20",
    "MAXLEN ~ 0 LIMIT 9,0",
    "MINID ~ 20,10",
    "MINID ~ 21,20",
    "MAXLEN ~ 11 DELREF,24"
  })
  void approximateTrimsTakeWholeBatches(String options, String removed) {
    ebb.run("CONFIG SET stream-node-max-entries 10");
    ebb.addEntries(35);

    assertThat(ebb.run("XTRIM s " + options)).isEqualTo(removed);
  }

  @Test
  void largeEntriesMakeSmallBatches() {
    for (int i = 0; i < 5; i++) {
      ebb.run("XADD s MAXLEN ~ 2 * f " + "v".repeat(5_000));
    }
    assertThat(ebb.run("XLEN s")).isEqualTo("2");
  }

  @Test
  void anIdempotentIdLastsForItsDuration() {
    ebb.run("CONFIG SET stream-idmp-duration 2", "XADD s IDMPAUTO p * a 1 b 2");
    ebb.advance(1_999);
    assertThat(ebb.run("XADD s IDMPAUTO p * b 2 a 1")).isEqualTo(NOW + "-0");
    assertThat(ebb.run("XADD s IDMPAUTO q * b 2 a 1")).isEqualTo(NOW + 1_999 + "-0");
    ebb.advance(1);
    assertThat(ebb.run("XADD s IDMPAUTO p * a 1 b 2")).isEqualTo(NOW + 2_000 + "-0");
  }

  @Test
  void claimsWaitForTheIdleTimeUnlessReleased() {
    ebb.addEntries(2);
    ebb.run("XGROUP CREATE s g 0", "XREADGROUP GROUP g c STREAMS s >", "XNACK s g SILENT IDS 1 2");
    ebb.advance(99);
    assertThat(ebb.run("XAUTOCLAIM s g d 100 - JUSTID")).isEqualTo("[0-0, [2-0], []]");
    ebb.advance(1);
    assertThat(ebb.run("XCLAIM s g e 100 1 2")).isEqualTo("[[1-0, [f, 1]]]");
    assertThat(ebb.run("XPENDING s g - + 9")).isEqualTo("[[1-0, e, 0, 2], [2-0, d, 1, 0]]");
  }

  @ParameterizedTest
  @CsvSource({
    "XADD s 9 f v,*-1",
    "XDEL s 1,*-1",
    "XTRIM s MAXLEN 0,*-1",
    "XREADGROUP GROUP g c STREAMS s >,[]",
    "XGROUP SETID s g $,[]"
  })
  void onlyChangesToEntriesAbortAWatch(String line, String outcome) {
    ebb.addEntries(1);

    assertThat(ebb.run("XGROUP CREATE s g 0", "WATCH s", line, "MULTI", "EXEC")).isEqualTo(outcome);
  }

  @Test
  void theKeysOfAReadFollowTheWordStreams() {
    assertThat(ebb.run("COMMAND GETKEYS XREAD COUNT 1 STREAMS a b 0 0")).isEqualTo("[a, b]");
    assertThat(ebb.run("COMMAND GETKEYS XREADGROUP GROUP streams streams STREAMS a >"))
        .isEqualTo("[a]");

    ebb.run("HELLO 3", "CLIENT TRACKING ON", "XREAD COUNT 1 STREAMS a 0");
    ebb.server.connect().send("SET 1 x\r\nSET STREAMS x\r\nXADD a 1 f v\r\n");
    assertThat(ebb.client.replies()).singleElement().asString().contains("invalidate, [a]");
  }
}
