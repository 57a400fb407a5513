package dev.ebb.commands.stream;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.LoggedEffects;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.List;

/** A server and a client for it, to which commands are given as lines. */
final class StreamScript implements AutoCloseable {
  final TestServer server = new TestServer();
  final TestClient client = server.connect();

  /** Runs commands, and returns the last reply as text. */
  String run(String... lines) {
    Object reply = null;
    for (String line : lines) {
      reply = client.run((Object[]) line.split(" "));
    }
    return reply instanceof Resp.Line line ? line.type() + line.text() : String.valueOf(reply);
  }

  void addEntries(int count) {
    for (int id = 1; id <= count; id++) {
      run("XADD s " + id + " f " + id);
    }
  }

  List<String> effectsOf(String... lines) {
    return LoggedEffects.during(server, () -> run(lines));
  }

  /** A new client, whose command has blocked. */
  TestClient block(String line) {
    TestClient waiter = server.connect();
    waiter.send(line + "\r\n");
    assertThat(waiter.replies()).isEmpty();
    return waiter;
  }

  void advance(long millis) {
    server.advance(Duration.ofMillis(millis));
    server.serveClients();
  }

  @Override
  public void close() {
    server.close();
  }
}
