package example;

import dev.ebb.EbbServer;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Times servers from the builder to the first reply: one in a cold JVM, and a hundred after it. */
public final class StartUpTimes {
  public static void main(String[] arguments) throws IOException {
    double cold = millisToFirstReply();
    double[] warm = new double[100];
    for (int i = 0; i < warm.length; i++) {
      warm[i] = millisToFirstReply();
    }
    Arrays.sort(warm);
    System.out.printf(
        "Java %d: cold %.0f ms, warm median %.1f ms, warm worst %.1f ms%n",
        Runtime.version().feature(), cold, warm[warm.length / 2], warm[warm.length - 1]);
  }

  private static double millisToFirstReply() throws IOException {
    long start = System.nanoTime();
    try (EbbServer server = EbbServer.builder().start();
        Socket client = new Socket(server.uri().getHost(), server.port())) {
      client.getOutputStream().write("SET key value\r\n".getBytes(StandardCharsets.US_ASCII));
      if (client.getInputStream().read() != '+') {
        throw new IOException("SET was refused");
      }
      return (System.nanoTime() - start) / 1e6;
    }
  }
}
