package dev.ebb.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** What a server answers to a whole script, sent on one connection. */
public final class Transcript {
  private static final int TIMEOUT_MILLIS = 60_000;

  private Transcript() {}

  /** The script has an inline command on each line. A QUIT is added, and answered last. */
  public static List<Object> of(Peer peer, String script) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), peer.port())) {
      socket.setSoTimeout(TIMEOUT_MILLIS);
      socket.getOutputStream().write(withQuit(script).getBytes(ISO_8859_1));
      var input = new ByteArrayInputStream(socket.getInputStream().readAllBytes());
      List<Object> replies = new ArrayList<>();
      while (input.available() > 0) {
        replies.add(Resp.decode(input));
      }
      return replies;
    }
  }

  public static List<Object> of(TestServer server, String script) {
    TestClient client = server.connect();
    client.send(withQuit(script));
    assertThat(client.isClosed()).as("closed after QUIT").isTrue();
    return client.replies();
  }

  private static String withQuit(String script) {
    return script + "\nQUIT\n";
  }
}
