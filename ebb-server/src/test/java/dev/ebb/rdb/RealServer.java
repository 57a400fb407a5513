package dev.ebb.rdb;

import static dev.ebb.testing.Resp.OK;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.Replies;
import dev.ebb.testing.SocketClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** A real Redis or Valkey, and a client of it. */
final class RealServer implements Function<Object[], Object>, AutoCloseable {
  private final Peer peer;
  private final SocketClient client;

  private RealServer(Peer peer) throws IOException {
    this.peer = peer;
    this.client = new SocketClient(peer.port());
  }

  /** It checks every payload in depth. */
  static RealServer start(String name) throws IOException {
    String[] flags = {"--save", "", "--sanitize-dump-payload", "yes"};
    return new RealServer(name.equals("Redis") ? Peer.startRedis(flags) : Peer.startValkey(flags));
  }

  @Override
  public Object apply(Object[] request) {
    try {
      return client.run(request);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Object run(Object... request) {
    return apply(request);
  }

  byte[] save() throws IOException {
    assertThat(run("SAVE")).isEqualTo(OK);
    return Files.readAllBytes(
        Path.of((String) Replies.list(run("CONFIG", "GET", "dir")).get(1), "dump.rdb"));
  }

  @Override
  public void close() throws IOException {
    client.close();
    peer.close();
  }
}
