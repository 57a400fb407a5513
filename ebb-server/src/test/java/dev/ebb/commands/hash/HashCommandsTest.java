package dev.ebb.commands.hash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Dialogue;
import dev.ebb.testing.LoggedEffects;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashCommandsTest {
  @AutoClose private final TestServer server = new TestServer();

  @Test
  void fieldsAreWrittenReadAndRemoved() {
    Dialogue.check(
        server,
        """
        HSET h a 1 b 22 a 3 -> 2
        HSETNX h a 4 -> 0
        HMGET h a c -> ['3', null]
        HSTRLEN h b -> 2
        HGETALL h -> ['a', '3', 'b', '22']
        HSCAN h 0 MATCH b NOVALUES -> ['0', ['b']]
        HGETDEL h FIELDS 2 a a -> ['3', null]
        HRANDFIELD h -2 WITHVALUES -> ['b', '22', 'b', '22']
        HDEL h b b c -> 1
        EXISTS h -> 0
        """);
  }

  @Test
  void aRefusedCommandChangesNothing() {
    Dialogue.check(
        server,
        """
        HSET h a 1 b -> ERR wrong number of arguments for 'hset' command
        HINCRBYFLOAT h a inf -> ERR value is NaN or Infinity
        HSETEX h FIELDS 1 a 1 EX -> ERR missing expire time
        HSETEX h FXX FIELDS 1 a 1 -> 0
        EXISTS h -> 0
        HSET h a 9223372036854775807 b x -> 2
        HINCRBY h a 1 -> ERR increment or decrement would overflow
        HINCRBY h b 1 -> ERR hash value is not an integer
        HINCRBYFLOAT h b 1 -> ERR hash value is not a float
        HSETEX h FNX FIELDS 2 c 1 a 1 -> 0
        HEXPIRE h 0 FIELDS 1 a b -> ERR unknown argument: b
        HEXPIRE h 0 NX XX FIELDS 1 a b -> ERR unknown argument: b
        HEXPIRE h 0 NX FIELDS 1 a XX -> ERR Multiple condition flags specified
        HGETEX h EX 1 FIELDS -> ERR wrong number of arguments for 'hgetex' command
        HEXPIRE h -1 FIELDS 1 a -> ERR invalid expire time, must be >= 0
        HVALS h -> ['9223372036854775807', 'x']
        """);
  }

  @Test
  void eachFieldMeetsAConditionByItself() {
    Dialogue.check(
        server,
        """
        HSET h a 1 b 1 -> 2
        HEXPIRE h 30 XX FIELDS 1 a -> [0]
        HEXPIRE h 30 NX FIELDS 2 a c -> [1, -2]
        HEXPIRE h 40 GT FIELDS 2 a b -> [1, 0]
        HTTL h FIELDS 3 a b c -> [40, -1, -2]
        HEXPIRE h 40 FIELDS 2 a b LT -> [0, 1]
        HPERSIST h FIELDS 3 a a c -> [1, -1, -2]
        HEXPIRE h 0 FIELDS 2 b b -> [2, -2]
        """);
  }

  @Test
  void secondsOfAFieldAreRoundedUp() {
    Dialogue.check(
        server,
        """
        HSETEX h PX 1001 FIELDS 1 a 1 -> 1
        HTTL h FIELDS 1 a -> [2]
        HEXPIRETIME h FIELDS 1 a -> [1800000002]
        +1
        HTTL h FIELDS 1 a -> [1]
        """);
  }

  @Test
  void deadlinesEndWhereRedissDo() {
    Dialogue.check(
        server,
        """
        HSET h a 1 -> 1
        HPEXPIREAT h 70368744177663 FIELDS 1 a -> [1]
        HPEXPIREAT h 70368744177664 FIELDS 1 a -> ERR invalid expire time in 'hpexpireat' command
        """);
  }

  @Test
  void theLastFieldTakesTheKeyUnreadAndOnTime() {
    Dialogue.check(
        server,
        """
        HSETEX h PX 10 FIELDS 1 a 1 -> 1
        HSETEX h PX 20 FIELDS 1 b 1 -> 1
        +10
        HLEN h -> 2
        +1
        HLEN h -> 1
        +9
        DBSIZE -> 1
        +1
        DBSIZE -> 0
        HLEN h -> 0
        """);
  }

  @ParameterizedTest
  @CsvSource({
    "HINCRBY h a 1, 5000",
    "HINCRBYFLOAT h a 1, 5000",
    "HSETNX h a 2, 5000",
    "HSETEX h KEEPTTL FIELDS 1 a 2, 5000",
    "HGETEX h FIELDS 1 a, 5000",
    "EXPIRE h 1, 5000",
    "HSET h a 2, -1",
    "HMSET h a 2, -1",
    "HSETEX h FIELDS 1 a 2, -1",
    "HGETEX h PERSIST FIELDS 1 a, -1",
    "HGETEX h EX 9 FIELDS 1 a, 9000",
    "HSETEX h PXAT 1800000009000 FIELDS 1 a 2, 9000",
    "HGETEX h PX 0 FIELDS 1 a, -2",
    "HSETEX h EXAT 1 FIELDS 1 a 2, -2"
  })
  void leavesAFieldThisDeadline(String command, long pttl) {
    TestClient client = server.connect();
    client.run("HSETEX", "h", "PX", 5000, "FIELDS", 1, "a", 1);
    client.run((Object[]) command.split(" "));

    assertThat(client.run("HPTTL", "h", "FIELDS", 1, "a")).isEqualTo(List.of(pttl));
  }

  @ParameterizedTest
  @CsvSource({
    "HEXPIRE h 9 NX FIELDS 3 a b c, HPEXPIREAT h 1800000009000 FIELDS 1 b",
    "HEXPIRE h 0 FIELDS 2 a c, HDEL h a",
    "HPERSIST h FIELDS 2 a b, HPERSIST h FIELDS 1 a",
    "HGETEX h PX 7 FIELDS 2 b c, HPEXPIREAT h 1800000000007 FIELDS 1 b",
    "HGETEX h PERSIST FIELDS 1 a, HPERSIST h FIELDS 1 a",
    "HGETDEL h FIELDS 2 c b, HDEL h b",
    "HSETEX h FNX FIELDS 1 c 3 EX 9, HSETEX h PXAT 1800000009000 FIELDS 1 c 3",
    "HSETEX h PX 0 FIELDS 1 a 3, HDEL h a",
    "HINCRBYFLOAT h a 0.5, HSETEX h KEEPTTL FIELDS 1 a 1.5"
  })
  void logsAnEffectThatReplaysTheSame(String command, String effect) {
    TestClient client = server.connect();
    client.run("HSET", "h", "a", 1, "b", 2);
    client.run("HEXPIRE", "h", 5, "FIELDS", 1, "a");

    assertThat(LoggedEffects.during(server, () -> client.run((Object[]) command.split(" "))))
        .containsExactly(effect);
  }
}
