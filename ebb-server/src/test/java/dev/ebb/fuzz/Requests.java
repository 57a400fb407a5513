package dev.ebb.fuzz;

import static dev.ebb.testing.Resp.encode;

import dev.ebb.differential.Workload;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** RESP and inline commands, which arrive in two parts. */
final class Requests implements Target {
  private final TestServer server = new Harmless().start();

  @Override
  public List<byte[]> seeds() {
    List<byte[]> seeds =
        new ArrayList<>(
            Target.latin1(
                "PING\r\nSET \"a\\x00\" 'b c'\n\nGET a\r\n",
                "*0\r\n*-1\r\n" + encode("ECHO", ""),
                encode("SET", "k", "v".repeat(40_000)) + encode("GET", "k")));
    Workload workload = new Workload(1);
    for (int i = 0; i < 100; i++) {
      seeds.addAll(Target.latin1(someRequests(workload, 4)));
    }
    return seeds;
  }

  static String someRequests(Workload workload, int rounds) {
    return Stream.generate(workload::next)
        .limit(rounds)
        .flatMap(List::stream)
        .map(request -> encode(request.toArray()))
        .collect(Collectors.joining());
  }

  @Override
  public void feed(byte[] input) {
    String bytes = Target.textOf(input);
    TestClient client = server.connect();
    client.send(bytes.substring(0, bytes.length() / 2));
    client.send(bytes.substring(bytes.length() / 2));
    Harmless.assertNoFault(client.replies());
    client.disconnect();
    Harmless.checkAndEmpty(server);
  }
}
