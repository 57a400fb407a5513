package dev.ebb.testing;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;

/** Gives each test a server and a client, to talk to in inline commands. */
public abstract class ServerFixture {
  protected static final long NOW = ManualClock.START_MILLIS;

  @AutoClose protected final TestServer server = new TestServer();
  protected final TestClient client = server.connect();

  /** Sends commands with semicolons between them, and returns all replies. */
  protected final List<Object> send(String commands) {
    client.send(commands.replace(";", "\n") + "\n");
    pass(0);
    return client.replies();
  }

  /** Like {@link #send}, for the last reply. */
  protected final Object run(String commands) {
    List<Object> replies = send(commands);
    return replies.get(replies.size() - 1);
  }

  /** Sends a command once for each number below {@code count}, with that in place of each #. */
  protected final List<Object> repeat(int count, String command) {
    return send(
        IntStream.range(0, count)
            .mapToObj(i -> command.replace("#", Integer.toString(i)))
            .collect(Collectors.joining(";")));
  }

  protected final void pass(long millis) {
    server.advance(Duration.ofMillis(millis));
  }

  protected final long info(String field) {
    return Long.parseLong(Replies.infoFields(run("INFO")).get(field));
  }

  protected final List<String> effectsOf(String commands) {
    return LoggedEffects.during(server, () -> send(commands));
  }
}
