package dev.ebb.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;

/** Checks a script of requests and the replies that they must get. */
public final class Dialogue {
  private Dialogue() {}

  /**
   * Each line is {@code request -> reply}, or {@code +N} to let N milliseconds pass. A reply that
   * ends in three dots is a beginning.
   */
  public static void check(TestServer server, String script) {
    TestClient client = server.connect();
    for (String line : script.lines().toList()) {
      if (line.startsWith("+")) {
        server.advance(Duration.ofMillis(Long.parseLong(line)));
        continue;
      }
      String[] sides = line.split(" -> ", 2);
      String reply = textOf(client.run((Object[]) sides[0].split(" ", -1)));
      if (sides[1].endsWith("...")) {
        assertThat(reply).as(sides[0]).startsWith(sides[1].replace("...", ""));
      } else {
        assertThat(reply).as(sides[0]).isEqualTo(sides[1]);
      }
    }
  }

  private static String textOf(Object reply) {
    if (reply instanceof List<?> elements) {
      return elements.stream().map(Dialogue::textOf).toList().toString();
    }
    if (reply instanceof String text) {
      return "'" + text + "'";
    }
    if (reply instanceof Resp.Line line) {
      return line.type() == '*' ? "null" : line.text();
    }
    return String.valueOf(reply);
  }
}
