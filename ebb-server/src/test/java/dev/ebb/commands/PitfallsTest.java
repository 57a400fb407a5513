package dev.ebb.commands;

import dev.ebb.testing.Dialogue;
import dev.ebb.testing.TestServer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What other servers that speak Redis's protocol have been reported to get wrong. */
class PitfallsTest {
  @AutoClose private final TestServer server = new TestServer();

  @Test
  void secondsAreRoundedAndNotCutOff() {
    Dialogue.check(
        server,
        """
        PSETEX k 7600 v -> OK
        TTL k -> 8
        +200
        TTL k -> 7
        +7000
        TTL k -> 0
        PEXPIREAT k 5000000000700 -> 1
        EXPIRETIME k -> 5000000001
        """);
  }

  @Test
  void anExpiredStringLeavesNothingToBuildOn() {
    Dialogue.check(
        server,
        """
        MSETEX 2 n 555 s text PX 10 -> 1
        +11
        INCRBY n 0 -> 0
        GET n -> '0'
        APPEND s ! -> 1
        TTL n -> -1
        TTL s -> -1
        """);
  }

  @Test
  void collectionsCountTimeAsStringsDo() {
    Dialogue.check(
        server,
        """
        HSET h f v -> 1
        LPUSH l e -> 1
        EXPIRE h 42 -> 1
        PEXPIRE l 42000 -> 1
        PTTL h -> 42000
        TTL l -> 42
        """);
  }

  @Test
  void aRenamedKeyBringsItsDeadlineOrItsLackOfOne() {
    Dialogue.check(
        server,
        """
        SETEX a 9 v -> OK
        RENAME a b -> OK
        TTL b -> 9
        SET c v -> OK
        RENAME c b -> OK
        TTL b -> -1
        PEXPIRE b 1 -> 1
        +2
        RENAME b d -> ERR no such key
        """);
  }

  @Test
  void aHashKeepsItsDeadlineUntilItsLastFieldGoes() {
    Dialogue.check(
        server,
        """
        HSET h n 5 -> 1
        EXPIRE h 33 -> 1
        HSET h n 6 m 0 -> 1
        HINCRBY h n 2 -> 8
        HDEL h m -> 1
        TTL h -> 33
        HDEL h n -> 1
        HSET h n 1 -> 1
        TTL h -> -1
        """);
  }

  @Test
  void editsOfAStringKeepItsDeadline() {
    Dialogue.check(
        server,
        """
        SETEX k 33 20 -> OK
        INCR k -> 21
        DECRBY k 19 -> 2
        INCRBYFLOAT k 0.25 -> '2.25'
        APPEND k 0 -> 5
        SETRANGE k 0 9 -> 5
        TTL k -> 33
        """);
  }

  @Test
  void persistTellsWhetherThereWasADeadline() {
    Dialogue.check(
        server,
        """
        PERSIST k -> 0
        SETEX k 9 v -> OK
        PERSIST k -> 1
        PERSIST k -> 0
        TTL k -> -1
        """);
  }

  @Test
  void anOverwriteReplacesTheValueAndClearsTheDeadline() {
    Dialogue.check(
        server,
        """
        SETEX k 9 a -> OK
        SET k b KEEPTTL -> OK
        TTL k -> 9
        GETSET k c -> 'b'
        TTL k -> -1
        EXPIRE k 9 -> 1
        SET k d -> OK
        TTL k -> -1
        GET k -> 'd'
        EXPIRE k 9 -> 1
        MSET k e -> OK
        TTL k -> -1
        """);
  }

  @Test
  void aDeadlineMayBeAgesAway() {
    Dialogue.check(
        server,
        """
        SET k v -> OK
        EXPIRE k 31536000000 -> 1
        TTL k -> 31536000000
        EXPIREAT k 300000000000 -> 1
        EXPIRETIME k -> 300000000000
        PEXPIREAT k 9223372036854775807 -> 1
        +1000
        EXISTS k -> 1
        """);
  }

  @Test
  void aDeadlineThatOverflowsChangesNothing() {
    Dialogue.check(
        server,
        """
        SET k old -> OK
        EXPIRE k 9300000000000000 -> ERR invalid expire time in 'expire' command
        EXPIRE k -9300000000000000 -> ERR invalid expire time in 'expire' command
        PEXPIRE k 9223372036854775000 -> ERR invalid expire time in 'pexpire' command
        SETEX k 9300000000000000 new -> ERR invalid expire time in 'setex' command
        GET k -> 'old'
        TTL k -> -1
        """);
  }

  @Test
  void allConditionsOfAnExpiryMustHold() {
    Dialogue.check(
        server,
        """
        SET k v -> OK
        EXPIRE k 50 LT XX -> 0
        PEXPIRE k 50000 nx -> 1
        EXPIRE k 60 LT XX -> 0
        EXPIRE k 40 GT XX -> 0
        TTL k -> 50
        EXPIREAT k 5000000000 xx gt -> 1
        PEXPIREAT k 5000000000000 GT -> 0
        PEXPIREAT k 5000000000000 LT -> 0
        PEXPIREAT k 4999999999999 LT -> 1
        PEXPIRETIME k -> 4999999999999
        EXPIRE k 1 GT NX -> ERR NX and XX, GT or LT options...
        EXPIRE k 1 LT GT -> ERR GT and LT options...
        """);
  }

  @Test
  void aLockIsFreeOnceItHasExpired() {
    Dialogue.check(
        server,
        """
        SET k first NX PX 20 -> OK
        +20
        SET k second NX -> null
        +1
        SET k third XX -> null
        SET k second NX -> OK
        GET k -> 'second'
        """);
  }

  @Test
  void postponingTheFirstDeadlineLeavesTheNextDue() {
    Dialogue.check(
        server,
        """
        PSETEX a 10 v -> OK
        PSETEX b 20 v -> OK
        PSETEX a 5000 v -> OK
        +21
        DBSIZE -> 1
        GET a -> 'v'
        """);
  }

  @Test
  void aWatchedKeyThatExpiresAfterMultiAborts() {
    Dialogue.check(
        server,
        """
        PSETEX k 10 1 -> OK
        WATCH k -> OK
        MULTI -> OK
        INCR k -> QUEUED
        +11
        EXEC -> null
        EXISTS k -> 0
        """);
  }

  @Test
  void aFullServerStillReadsExpiresAndDeletes() {
    Dialogue.check(
        server,
        """
        MSET a x b y -> OK
        CONFIG SET maxmemory 1 -> OK
        SET c z -> OOM command not allowed...
        EXPIRE a 9 -> 1
        DEL b -> 1
        MULTI -> OK
        GET a -> QUEUED
        EXEC -> ['x']
        MULTI -> OK
        SET c z -> OOM...
        EXEC -> EXECABORT...
        """);
  }

  @Test
  void aVolatilePolicyTakesOnlyKeysWithADeadline() {
    Dialogue.check(
        server,
        """
        SET kept v -> OK
        MSETEX 2 a v b v EX 99 -> 1
        CONFIG SET maxmemory-policy volatile-lru maxmemory 1 -> OK
        +1
        SET c v -> OOM...
        KEYS * -> ['kept']
        """);
  }

  @Test
  void sizesHaveDecimalAndBinaryUnitsAndNoFractions() {
    Dialogue.check(
        server,
        """
        CONFIG SET maxmemory 20m -> OK
        CONFIG GET maxmemory -> ['maxmemory', '20000000']
        CONFIG SET maxmemory 20MB -> OK
        CONFIG SET maxmemory 1.5mb -> ERR CONFIG SET failed...
        CONFIG SET maxmemory 5mb maxmemory-policy none -> ERR CONFIG SET failed...
        CONFIG GET maxmemory -> ['maxmemory', '20971520']
        """);
  }

  @Test
  void eventLettersComeBackInRedissOrder() {
    Dialogue.check(
        server,
        """
        CONFIG SET notify-keyspace-events xEg -> OK
        CONFIG GET notify-keyspace-events -> ['notify-keyspace-events', 'gxE']
        CONFIG SET notify-keyspace-events EKA -> OK
        CONFIG SET notify-keyspace-events K! -> ERR CONFIG SET failed...
        CONFIG GET notify-keyspace-events -> ['notify-keyspace-events', 'AKE']
        """);
  }

  @Test
  void scriptsHaveTheLibrariesThatJobQueuesAndCachesUse() {
    Dialogue.check(
        server,
        """
        EVAL return(cjson.encode(cmsgpack.unpack(cmsgpack.pack({'a',2})))) 0 -> '["a",2]'
        EVAL return(#struct.pack('dLc0',1,3,'abc')) 0 -> 19
        EVAL return{struct.unpack('dLc0',struct.pack('dLc0',5,3,'abc'))} 0 -> [5, 'abc', 20]
        """);
  }

  @Test
  void scriptsMayBuildKeyNamesAndKeepEveryDigitOfANumber() {
    Dialogue.check(
        server,
        """
        EVAL return(redis.call('ZADD','jobs:'..ARGV[1],2^53-1,'m')) 0 due -> 1
        ZSCORE jobs:due m -> '9007199254740991'
        EVAL return{tostring(9/3),'n'..(8/2),7/2} 0 -> ['3', 'n4', 3]
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"KEYS * -> []", "RANDOMKEY -> null", "TYPE k -> none", "EXISTS k -> 0"})
  void theFirstCommandToMeetAnExpiredKeyDoesNotSeeIt(String look) {
    Dialogue.check(
        server,
        """
        CONFIG SET expire-strategy lazy -> OK
        SADD k member -> 1
        PEXPIRE k 5 -> 1
        +6
        """
            + look);
  }
}
