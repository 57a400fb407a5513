package dev.ebb.net;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.lifecycle.Server;
import dev.ebb.testing.Peer;
import dev.ebb.testing.SocketClient;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A server that listens on loopback with TLS alone. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class TlsFixture {
  @TempDir Path folder;
  Certificates certificates;
  int port;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @BeforeEach
  void makeCertificates() throws IOException {
    certificates = new Certificates(folder);
    port = SocketClient.freePort();
  }

  @AfterEach
  void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closedAfterwards(T resource) {
    opened.push(resource);
    return resource;
  }

  Transport transport() {
    return Transport.best();
  }

  int ioThreads() {
    return 1;
  }

  Server start(String... more) throws IOException, ConfigException {
    List<String> flags = certificates.serverFlags(port, more);
    flags.addAll(List.of("--io-threads", "" + ioThreads()));
    flags.addAll(List.of("--bind", Peer.HOST, "--port", "0", "--dir", folder.toString()));
    return closedAfterwards(
        Server.start(Config.fromArguments(flags), InstantSource.system(), transport()));
  }

  SocketClient connectAs(String name) throws IOException {
    return closedAfterwards(new SocketClient(certificates.connect(port, name)));
  }
}
