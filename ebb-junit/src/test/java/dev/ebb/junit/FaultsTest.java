package dev.ebb.junit;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;

@EbbTest
@Timeout(60)
final class FaultsTest {
  private Ebb ebb;
  @AutoClose private Jedis jedis;

  @BeforeEach
  void connect() {
    jedis = new Jedis(ebb.uri(), 30_000);
  }

  @Test
  void droppedConnectionsLoseNoData() {
    jedis.set("key", "value");
    ebb.dropConnections();

    assertThatThrownBy(() -> jedis.get("key")).isInstanceOf(JedisConnectionException.class);
    try (Jedis again = new Jedis(ebb.uri())) {
      assertThat(again.get("key")).isEqualTo("value");
    }
  }

  @Test
  void aWriteThatTimesOutHasTakenEffect() {
    try (Jedis impatient = new Jedis(ebb.uri(), 30_000)) {
      impatient.getConnection().setSoTimeout(50);
      ebb.delayReplies(Duration.ofDays(1));
      assertThatThrownBy(() -> impatient.incr("count"))
          .hasCauseInstanceOf(SocketTimeoutException.class);
    }
    ebb.heal();
    assertThat(jedis.get("count")).isEqualTo("1");
  }

  @Test
  void lateRepliesComeWholeAndInOrder() {
    String large = "x".repeat(300_000);
    jedis.set("large", large);
    ebb.delayReplies(Duration.ofMillis(30));

    long startNanos = System.nanoTime();
    Pipeline pipeline = jedis.pipelined();
    pipeline.incr("count");
    pipeline.get("large");
    pipeline.incr("count");
    assertThat(pipeline.syncAndReturnAll()).containsExactly(1L, large, 2L);
    assertThat(Duration.ofNanos(System.nanoTime() - startNanos))
        .isGreaterThanOrEqualTo(Duration.ofMillis(30));
  }

  @Test
  void healingSendsTheRepliesThatWait() throws IOException {
    ebb.delayReplies(Duration.ofDays(1));
    try (Socket socket = new Socket(ebb.uri().getHost(), ebb.port())) {
      socket.getOutputStream().write("PING\r\nQUIT\r\n".getBytes(US_ASCII));
      ebb.advance(Duration.ofDays(2));
      assertThat(socket.getInputStream().available()).isZero();

      ebb.heal();
      assertThat(socket.getInputStream()).hasContent("+PONG\r\n+OK\r\n");
    }
  }

  @Test
  void namedCommandsFailAndChangeNothing() {
    ebb.failCommands("READONLY nur zum Lesen, tut mir leid: ü", "set", "CONFIG");

    assertThatThrownBy(() -> jedis.set("key", "value"))
        .isInstanceOf(JedisDataException.class)
        .hasMessageStartingWith("READONLY nur zum Lesen");
    assertThatThrownBy(() -> jedis.configGet("hz")).hasMessageStartingWith("READONLY");
    assertThat(jedis.get("key")).isNull();
    assertThat(jedis.eval("return redis.call('SET', 'key', 'scripted')")).isEqualTo("OK");

    ebb.heal();
    assertThat(jedis.set("key", "value")).isEqualTo("OK");
  }

  @Test
  void withNoNameAClientCanStillConnect() {
    ebb.failCommands("LOADING not yet");
    try (Jedis late = new Jedis(ebb.uri())) {
      assertThat(late.select(1)).isEqualTo("OK");
      assertThatThrownBy(late::clusterInfo).hasMessageContaining("cluster support disabled");
      assertThatThrownBy(() -> late.get("key")).hasMessage("LOADING not yet");
    }
  }

  @AfterEach
  void faultsEndWithTheirTest() {
    try (Jedis cleaner = new Jedis(ebb.uri(), 30_000)) {
      assertThat(cleaner.flushDB()).isEqualTo("OK");
    }
  }

  @RepeatedTest(2)
  void eachTestStartsHealed() {
    assertThat(jedis.set("key", "value")).isEqualTo("OK");
    ebb.failCommands("ERR left over");
    ebb.delayReplies(Duration.ofDays(1));
  }

  @Test
  void mistakesAreRefusedAndChangeNothing() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ebb.failCommands("ERR no", "GET", "FETCH"))
        .withMessage("there is no command FETCH");
    assertThatIllegalArgumentException().isThrownBy(() -> ebb.failCommands("ERR no\r\n+OK"));
    assertThatIllegalArgumentException().isThrownBy(() -> ebb.delayReplies(Duration.ofMillis(-1)));
    assertThat(jedis.get("key")).isNull();
  }
}
