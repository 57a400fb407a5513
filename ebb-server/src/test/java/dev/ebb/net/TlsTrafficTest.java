package dev.ebb.net;

import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.encode;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ebb.testing.Eventually;
import dev.ebb.testing.Peer;
import dev.ebb.testing.SocketClient;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.SslOptions;
import java.io.File;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;

/** Clients, replicas and primaries over TLS, on each transport, with I/O threads and without. */
@ParameterizedClass
@CsvSource({"IO_URING, 1", "EPOLL, 1", "NIO, 1", "IO_URING, 3", "EPOLL, 3", "NIO, 3"})
final class TlsTrafficTest extends TlsFixture {
  private static final String LARGE = "v".repeat(3_000_000);

  @Parameter(0)
  private Transport transport;

  @Parameter(1)
  private int ioThreads;

  @Override
  int ioThreads() {
    return ioThreads;
  }

  @Override
  Transport transport() {
    assumeTrue(transport.isAvailable());
    return transport;
  }

  @Test
  void aPipelineThatIsSentBeforeAnyReplyIsReadLosesNothing() throws Exception {
    assertThat(start("--requirepass", "pw").port()).as("the plain port").isZero();
    SocketClient client = connectAs("ann");
    client.send(encode("AUTH", "pw") + encode("SET", "k", LARGE) + encode("GET", "k").repeat(8));
    client.send(encode("QUIT"));
    assertThat(client.read()).isEqualTo(OK);
    assertThat(client.read()).isEqualTo(OK);
    for (int i = 0; i < 8; i++) {
      assertThat(LARGE.equals(client.read())).isTrue();
    }
    assertThat(client.read()).isEqualTo(OK);
    assertThat(client.isAtEnd()).isTrue();
  }

  @Test
  void aClientThatEndsItsOutputAtOnceIsAnswered() throws Exception {
    start();
    SocketClient client = connectAs("ann");
    client.send(encode("ECHO", "a"));
    client.endOutput();
    assertThat(client.read()).isEqualTo("a");
    assertThat(client.isAtEnd()).isTrue();
  }

  @Test
  void failedHandshakesRunNothingAndLeaveNoClient() throws Exception {
    start();
    assertThatThrownBy(() -> connectAs("").run("SET", "k", 1)).isInstanceOf(IOException.class);
    assertThatThrownBy(() -> connectAs("rogue").run("SET", "k", 1)).isInstanceOf(IOException.class);
    SocketClient plain = closedAfterwards(new SocketClient(port));
    plain.send(encode("SET", "k", 1));
    new SocketClient(port).close();

    SocketClient ann = connectAs("ann");
    Eventually.holds(() -> assertThat(((String) ann.run("CLIENT", "LIST")).lines()).hasSize(1));
    assertThat(ann.run("EXISTS", "k")).isEqualTo(0L);
  }

  @Test
  void redisCliAndLettuceConnect() throws Exception {
    start();
    certificates.run(
        Peer.redis("redis-cli"),
        "--tls --cacert ca.crt --cert ann.crt --key ann.key -h 127.0.0.1 -p " + port + " SET k v");

    RedisClient lettuce = closedAfterwards(RedisClient.create("rediss://127.0.0.1:" + port));
    SslOptions options =
        SslOptions.builder()
            .trustManager(new File(certificates.path("ca.crt")))
            .keyManager(
                new File(certificates.path("ann.crt")),
                new File(certificates.path("ann.key")),
                null)
            .build();
    lettuce.setOptions(ClientOptions.builder().sslOptions(options).build());
    assertThat(lettuce.connect().sync().get("k")).isEqualTo("v");
  }

  @Test
  void redisFollowsEbbAsAUserWithLittlePermission() throws Exception {
    start("--user", "copier on >pw +psync +replconf +ping", "--repl-diskless-sync-delay", "0");
    SocketClient primary = connectAs("ann");
    primary.run("SET", "before", LARGE);
    SocketClient replica =
        startRedis(SocketClient.freePort(), "--masteruser", "copier", "--masterauth", "pw");
    replica.run("REPLICAOF", Peer.HOST, port);
    assertFollows(replica, primary);
  }

  @Test
  void ebbFollowsRedisWhateverItsOwnDefaultUserMayDo() throws Exception {
    int primaryPort = SocketClient.freePort();
    SocketClient primary = startRedis(primaryPort, "--repl-diskless-sync-delay", "0");
    primary.run("SET", "before", LARGE);
    start(
        "--tls-replication", "yes",
        "--tls-client-cert-file", "ann.crt",
        "--tls-client-key-file", "ann.key",
        "--user", "default on nopass ~* +@read",
        "--replicaof", Peer.HOST + " " + primaryPort);
    assertFollows(connectAs("ann"), primary);
    assertThat((String) primary.run("INFO", "replication")).contains(",port=" + port + ",");
  }

  private SocketClient startRedis(int tlsPort, String... more) throws IOException {
    var flags = certificates.serverFlags(tlsPort, more);
    flags.addAll(List.of("--tls-replication", "yes"));
    Peer redis = closedAfterwards(Peer.startRedis(flags.toArray(String[]::new)));
    return closedAfterwards(new SocketClient(redis.port()));
  }

  private static void assertFollows(SocketClient replica, SocketClient primary) throws IOException {
    Eventually.holds(
        () -> assertThat(replica.run("STRLEN", "before")).isEqualTo((long) LARGE.length()));
    primary.run("SET", "after", "v");
    Eventually.holds(() -> assertThat(replica.run("GET", "after")).isEqualTo("v"));
  }
}
