package dev.ebb.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.Replies;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.params.SetParams;

/** Each client library logs in, keeps a login session alive, and sees it expire. */
@Timeout(120)
@SuppressWarnings("deprecation") // Applications still call SETEX and PSETEX.
class LibrariesTest {
  private static final String PASSWORD = "open-sesame";
  private static final String SESSION = "session:42";

  @AutoClose private final LoopbackServer server = new LoopbackServer("--requirepass", PASSWORD);

  @ParameterizedTest
  @CsvSource({"RESP2, resp=2", "RESP3, resp=3"})
  void jedis(RedisProtocol protocol, String listed) {
    var config = DefaultJedisClientConfig.builder().protocol(protocol).password(PASSWORD).build();
    try (Jedis jedis = new Jedis(new HostAndPort(Peer.HOST, server.port()), config)) {
      assertThat(jedis.set(SESSION, "alice", SetParams.setParams().ex(1800))).isEqualTo("OK");
      server.advance(Duration.ofSeconds(1000));
      assertThat(jedis.ttl(SESSION)).isEqualTo(800);
      assertThat(jedis.expire(SESSION, 1800)).isEqualTo(1);
      server.advance(Duration.ofSeconds(1000));
      assertThat(jedis.get(SESSION)).isEqualTo("alice");
      assertThat(jedis.persist(SESSION)).isEqualTo(1);
      assertThat(jedis.ttl(SESSION)).isEqualTo(-1);
      assertThat(jedis.psetex(SESSION, 1500, "bob")).isEqualTo("OK");
      assertThat(jedis.pttl(SESSION)).isEqualTo(1500);
      assertReportsMemory(jedis.info("memory"));
      server.advance(Duration.ofMillis(1501));
      assertThat(jedis.get(SESSION)).isNull();
      assertThat(jedis.clientInfo()).contains(listed, "lib-name=jedis");
    }
  }

  @ParameterizedTest
  @CsvSource({"RESP2, resp=2", "RESP3, resp=3"})
  void lettuce(ProtocolVersion protocol, String listed) {
    var address = RedisURI.Builder.redis(Peer.HOST, server.port()).withPassword(PASSWORD).build();
    try (RedisClient client = RedisClient.create(address)) {
      client.setOptions(ClientOptions.builder().protocolVersion(protocol).build());
      RedisCommands<String, String> lettuce = client.connect().sync();
      assertThat(lettuce.setex(SESSION, 1800, "alice")).isEqualTo("OK");
      server.advance(Duration.ofSeconds(1000));
      assertThat(lettuce.ttl(SESSION)).isEqualTo(800);
      assertThat(lettuce.expire(SESSION, 1800)).isTrue();
      server.advance(Duration.ofSeconds(1000));
      assertThat(lettuce.get(SESSION)).isEqualTo("alice");
      assertThat(lettuce.persist(SESSION)).isTrue();
      assertThat(lettuce.ttl(SESSION)).isEqualTo(-1);
      assertThat(lettuce.psetex(SESSION, 1500, "bob")).isEqualTo("OK");
      assertThat(lettuce.pttl(SESSION)).isEqualTo(1500);
      assertReportsMemory(lettuce.info("memory"));
      server.advance(Duration.ofMillis(1501));
      assertThat(lettuce.get(SESSION)).isNull();
      assertThat(lettuce.clientInfo()).contains(listed, "lib-name=Lettuce");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "3"})
  void redisPy(String protocol) throws IOException, InterruptedException, URISyntaxException {
    Path script = Path.of(LibrariesTest.class.getResource("login_session.py").toURI());
    Process python =
        new ProcessBuilder(
                Peer.python().toString(), script.toString(), "" + server.port(), PASSWORD, protocol)
            .redirectErrorStream(true)
            .start();
    List<String> printed = new ArrayList<>();
    try (BufferedReader output = python.inputReader(UTF_8);
        Writer input = python.outputWriter(UTF_8)) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        if (line.startsWith("advance ")) {
          server.advance(Duration.ofMillis(Long.parseLong(line.substring("advance ".length()))));
          input.append('\n').flush();
        } else {
          printed.add(line);
        }
      }
      assertThat(python.waitFor()).as("the exit code after %s", printed).isZero();
      assertThat(printed).endsWith("passed");
    } finally {
      python.destroyForcibly();
    }
  }

  private static void assertReportsMemory(String info) {
    Map<String, String> fields = Replies.infoFields(info);
    assertThat(Long.parseLong(fields.get("used_memory"))).isPositive();
    assertThat(fields.get("used_memory_human")).matches("[0-9.]+[BK]");
    assertThat(fields.get("used_memory_peak_human")).matches("[0-9.]+[BK]");
  }
}
