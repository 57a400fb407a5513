package dev.ebb.rules;

import static dev.ebb.testing.Replies.assertError;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.eviction.EvictionPolicy;
import dev.ebb.testing.Replies;
import dev.ebb.testing.ServerFixture;
import dev.ebb.text.Words;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class NoEvictTest extends ServerFixture {
  private static final String VALUE = "v".repeat(100);

  private int count(String glob) {
    return Replies.list(run("KEYS " + glob)).size();
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "NOEVICTION")
  void coveredKeysStayAndWritesFailOnlyWhenNoOtherIsLeft(EvictionPolicy policy) {
    Object ok = run("CONFIG SET maxmemory 1mb maxmemory-policy " + Words.of(policy));
    repeat(1000, "SET lock:old# " + VALUE + " EX 50");
    send("EBB.RULE SET lock:* no-evict");

    assertThat(repeat(20_000, "SET cached# " + VALUE + " EX 100")).containsOnly(ok);
    assertThat(count("lock:*")).isEqualTo(1000);

    List<Object> replies = repeat(10_000, "SET lock:# " + VALUE + " EX 50");
    int accepted = Collections.frequency(replies, ok);
    assertError(replies.get(replies.size() - 1), "OOM");
    assertThat(count("cached*")).isZero();
    assertThat(count("lock:*")).isEqualTo(1000 + accepted);

    repeat(100, "DEL lock:#");
    assertThat(repeat(500, "SET cached# " + VALUE + " EX 100")).containsOnly(ok);
    assertThat(count("lock:*")).isEqualTo(900 + accepted);

    pass(50_001);
    assertThat(count("lock:*")).isZero();
  }

  @Test
  void keysCanBeEvictedAgainOnceTheirRuleIsGone() {
    Object ok = run("CONFIG SET maxmemory 1mb maxmemory-policy allkeys-lru");
    send("EBB.RULE SET a* no-evict;EBB.RULE SET b* no-evict");
    repeat(10, "SET a# " + VALUE);
    repeat(10_000, "SET b# " + VALUE);
    assertError(run("SET c " + VALUE), "OOM");

    assertThat(run("EBB.RULE DEL a*;SET c " + VALUE)).isEqualTo(ok);
    assertThat(count("a*")).isLessThan(10);
  }

  @Test
  void volatileTtlStillPrefersNearDeadlines() {
    send("CONFIG SET maxmemory 1mb maxmemory-policy volatile-ttl;EBB.RULE SET lock* no-evict");
    repeat(2000, "SET lock# v EX 10;SET far# " + VALUE + " EX 1000");

    repeat(6000, "SET near# " + VALUE + " EX 100");

    assertThat(info("evicted_keys")).isGreaterThan(500);
    assertThat(2000 - count("far*")).isLessThan((6000 - count("near*")) / 10);
  }
}
