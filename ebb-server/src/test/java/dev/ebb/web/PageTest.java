package dev.ebb.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.config.Config;
import dev.ebb.lifecycle.Server;
import dev.ebb.testing.Peer;
import dev.ebb.testing.SocketClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The page and its listener, over a real socket and in a real browser. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
final class PageTest {
  private static final String HOSTILE = "<img/src=x/onerror=document.title='broken'>";

  @TempDir Path profile;
  private int httpPort;
  @AutoClose private Server server;

  @BeforeEach
  void start() throws Exception {
    httpPort = SocketClient.freePort();
    server =
        Server.start(
            Config.fromArguments(
                List.of(
                    "--bind",
                    Peer.HOST,
                    "--port",
                    "0",
                    "--save",
                    "",
                    "--http-port",
                    "" + httpPort)));
  }

  @ParameterizedTest
  @CsvSource({
    "GET /health, 200",
    "HEAD /, 200",
    "POST /, 405",
    "GET /../pom.xml, 404",
    "GET /why?key=%zz, 400",
    "GET, 400"
  })
  void requestsGetTheirStatus(String line, int status) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), httpPort)) {
      socket
          .getOutputStream()
          .write((line + " HTTP/1.1\r\nHost: localhost\r\n\r\n").getBytes(UTF_8));

      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .startsWith("HTTP/1.1 " + status);
    }
  }

  @Test
  void thePageShowsAServerUnderLoadAndKeyNamesStayText() throws Exception {
    Path chromium = Peer.required(Path.of("/usr/bin/chromium"));
    try (SocketClient client = new SocketClient(server.port())) {
      client.run(
          "EVAL",
          "for i = 1, 30000 do redis.call('set', 'sale:' .. i, 1, 'ex', 900) redis.call('set', ARGV[1] .. ':' .. i, 1) end",
          0,
          HOSTILE);
      client.run("DEL", "sale:1");
      Process browser =
          new ProcessBuilder(
                  chromium.toString(),
                  "--headless",
                  "--no-sandbox",
                  "--user-data-dir=" + profile,
                  "--no-proxy-server",
                  "--disable-background-networking",
                  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE " + Peer.HOST,
                  "--virtual-time-budget=4000",
                  "--dump-dom",
                  "http://" + Peer.HOST + ":" + httpPort + "/?key=sale:1")
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .redirectOutput(profile.resolve("page").toFile())
              .start();
      for (int i = 0; !browser.waitFor(5, TimeUnit.MILLISECONDS); i++) {
        client.run("SET", "brief:" + i, 1, "PX", 1);
      }
    }

    assertThat(Files.readString(profile.resolve("page")))
        .contains("<canvas", "key-rule sale:* jitter 10%", "&lt;img/src=x", "<dd>del</dd>")
        .doesNotContain("<img");
  }
}
