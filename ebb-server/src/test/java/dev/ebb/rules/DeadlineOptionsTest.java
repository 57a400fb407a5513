package dev.ebb.rules;

import static dev.ebb.testing.Replies.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.ServerFixture;
import dev.ebb.testing.TestClient;
import java.util.List;
import java.util.LongSummaryStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeadlineOptionsTest extends ServerFixture {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SET k v",
        "SET k v EX 5;SET k w",
        "SET k v;PERSIST k;GETSET k w",
        "MSET k v a v k2 v",
        "INCR k",
        "SETBIT k 100000 1",
        "RPUSH k a",
        "HSETEX k EX 5000 FIELDS 1 f v",
        "ZADD k 1 a",
        "XADD k * f v",
        "XGROUP CREATE k g $ MKSTREAM",
        "SADD a m;SADD k m;EXPIRE k 5;SUNIONSTORE k a",
        "RPUSH a v;LMOVE a k LEFT LEFT",
        "SET a v;SET k v EX 5;RENAME a k",
        "SET a v;COPY a k",
        "EVAL \"redis.call('set','k','v')\" 0"
      })
  void aKeyThatIsCreatedOrReplacedGetsTheDefault(String commands) {
    send("EBB.RULE SET k* default-ttl 1m;" + commands);

    assertThat(run("PTTL k")).isEqualTo(60_000L);
    assertThat((Long) run("PTTL a")).isNegative();
    pass(60_001);
    assertThat(run("KEYS k*")).isEqualTo(List.of());
  }

  @ParameterizedTest
  @CsvSource({
    "default-ttl 1m, SET k v EX 500, 500000",
    "default-ttl 1m, SET k 1 EX 5;SET k 2 KEEPTTL, 5000",
    "default-ttl 1m, SET k 1;PERSIST k;INCR k, -1",
    "max-ttl 1m, SET k v, 60000",
    "max-ttl 1m, SET k v EX 5, 5000",
    "max-ttl 1m, SET k v EX 500, 60000",
    "max-ttl 1m, SET k v EX 5;PERSIST k, 60000",
    "max-ttl 1m, SET k v EX 5;GETEX k PERSIST, 60000",
    "max-ttl 1m, SET k v;PEXPIREAT k 9223372036854775807, 60000",
    "max-ttl 1m, SET a v EX 500;RENAME a k, 60000",
    "max-ttl 1m default-ttl 5s, SET k v, 5000",
    "max-ttl 1m jitter 100%, SET k v EX 60, 60000",
    "jitter 100%, SET a v EX 5;SET k v PXAT 1800000005000, 5000",
    "jitter 100%, SET a v EX 5;RENAME a k, 5000",
    "jitter 100%, SET k v PXAT 1800000005000;EXPIRE k 5 NX;APPEND k v, 5000",
    "sliding 1m, SET k v EX 5, 5000",
    "sliding 1m default-ttl 5s, SET k v;SET k w, 5000",
    "sliding 1m, SET k v EX 5;GET k, 60000",
    "sliding 1m, SET k v EX 5;TOUCH k, 60000",
    "sliding 1m, SET k v EX 5;APPEND k v, 60000",
    "sliding 1m, SET k v EX 5;TTL k;EXISTS k;TYPE k;OBJECT ENCODING k;EBB.WHY k, 5000",
    "sliding 1m, SET k v EX 5;LPOP k, 5000",
    "sliding 1m, SET k v EX 5;CLIENT NO-TOUCH ON;GET k, 5000",
    "sliding 1m, SET k v EX 5;CLIENT PAUSE 100 WRITE;GET k, 5000",
    "sliding 1m, SET k v EX 5;EXPIRE k 7, 7000",
    "sliding 1m, SET k v EX 5;GETEX k EX 7, 7000",
    "sliding 1m, SET k v EX 5;MSETEX 2 k v k2 v EX 7, 7000",
    "sliding 1m, SET k v EX 5;MSETEX 2 k v k2 v XX EX 7;SET k2 v EX 5;MSETEX 2 k v k2 v XX EX 7, 7000",
    "sliding 1m, SET k v EX 500;GET k, 500000",
    "sliding 1m, SET k v;GET k, -1",
    "sliding 1m, SET k v PX 59400;GET k, 60000",
    "sliding 1m, SET k v PX 59401;GET k, 59401"
  })
  void leavesAKeyWithThisTtl(String options, String commands, long ttl) {
    send("EBB.RULE SET k* " + options + ";" + commands);

    assertThat(run("PTTL k")).isEqualTo(ttl);
  }

  @ParameterizedTest
  @CsvSource({
    "jitter 10%, SET k# v EX 100, 110000",
    "jitter 10%, SETEX k# 100 v, 110000",
    "jitter 10%, SADD k# v;PEXPIRE k# 100000, 110000",
    "jitter 10%, SET k# v;GETEX k# EX 100, 110000",
    "jitter 10%, MSETEX 2 k# v kk# v EX 100, 110000",
    "jitter 10% default-ttl 100s, SET k# v, 110000",
    "jitter 10% max-ttl 105s, SET k# v EX 100, 105000"
  })
  void jitterSpreadsRelativeTtlsEvenly(String options, String commands, long most) {
    send("EBB.RULE SET k* " + options);
    repeat(1000, commands);

    LongSummaryStatistics ttls =
        repeat(1000, "PTTL k#").stream().mapToLong(Long.class::cast).summaryStatistics();
    assertThat(ttls.getMin()).isBetween(100_000L, 100_200L);
    assertThat(ttls.getMax()).isBetween(most - 200, most);
    assertThat(ttls.getAverage() - (100_000 + most) / 2.0).isBetween(-300.0, 300.0);
  }

  @Test
  void jitterCannotOverflow() {
    send("EBB.RULE SET k jitter 100%;SET k v PX " + (Long.MAX_VALUE - NOW - 5));

    assertThat((Long) run("PEXPIRETIME k")).isGreaterThanOrEqualTo(Long.MAX_VALUE - 5);
  }

  @Test
  void aNewRuleMeetsAnOldKeyAtItsNextChange() {
    send("SET a 1;SET b 1;EBB.RULE SET a default-ttl 1m;EBB.RULE SET b max-ttl 1m;MGET a b");
    assertThat(send("TTL a;TTL b")).containsExactly(-1L, -1L);

    send("INCR a;INCR b");
    assertThat(send("TTL a;TTL b")).containsExactly(-1L, 60L);
  }

  @Test
  void aRulesDeadlineIsLoggedAsOneStepWithItsCommand() {
    send("EBB.RULE SET k* default-ttl 1s sliding 1m");

    assertThat(effectsOf("RPUSH k a;RPUSH other a;LLEN k;LLEN k"))
        .containsExactly(
            "MULTI",
            "RPUSH k a",
            "PEXPIREAT k " + (NOW + 1000),
            "EXEC",
            "RPUSH other a",
            "PEXPIREAT k " + (NOW + 60_000));
    assertThat(effectsOf("MULTI;SET k2 v;TTL k2;DEL k2;EXEC"))
        .containsExactly("MULTI", "SET k2 v", "PEXPIREAT k2 " + (NOW + 1000), "DEL k2", "EXEC");
  }

  @Test
  void slidingNeitherAbortsAWatchNorInvalidatesACache() {
    send("EBB.RULE SET k sliding 1m;SET k v EX 60");
    TestClient watcher = server.connect();
    watcher.send("HELLO 3\nCLIENT TRACKING ON\nGET k\nWATCH k\n");
    watcher.replies();
    pass(30_000);

    assertThat(run("GET k;TTL k")).isEqualTo(60L);
    watcher.send("MULTI\nTTL k\nEXEC\n");
    assertThat(watcher.replies()).hasSize(3).last().isEqualTo(List.of(60L));
  }

  @Test
  void aRefusedCommandCreatesNothing() {
    send("EBB.RULE SET * default-ttl 1m");

    assertError(run("SET k v EX 0"), "ERR invalid expire time");
    assertThat(effectsOf("SET k v XX;LPOP k")).isEmpty();
  }
}
