package dev.ebb.commands.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.TestServer;
import dev.ebb.testing.Transcript;
import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ShardChannelsTest {
  @AutoClose private final TestServer server = new TestServer();

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void shardChannelsAreApartFromOthersAsInRedis(int protocol) throws IOException {
    String script =
        "HELLO %d\n".formatted(protocol)
            + """
            MULTI
            SSUBSCRIBE a
            EXEC
            SSUBSCRIBE a b a
            SUBSCRIBE a
            PSUBSCRIBE *
            SPUBLISH a sharded
            PUBLISH b plain
            PUBSUB SHARDCHANNELS a*
            PUBSUB SHARDNUMSUB a c
            PUBSUB CHANNELS
            SUNSUBSCRIBE a
            UNSUBSCRIBE
            PUNSUBSCRIBE
            GET a
            SUNSUBSCRIBE
            SUNSUBSCRIBE
            SSUBSCRIBE c
            RESET
            SPUBLISH c nobody
            COMMAND GETKEYS SPUBLISH a b\
            """;
    try (Peer redis = Peer.startRedis("--save", "")) {
      assertThat(Transcript.of(server, script).stream().skip(1))
          .containsExactlyElementsOf(Transcript.of(redis, script).stream().skip(1).toList());
    }
  }
}
