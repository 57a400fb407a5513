package dev.ebb.launch;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.lifecycle.Server;
import dev.ebb.lifecycle.WarmUp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A server's short life on a free loopback port, for the JVM to record the classes that it needs.
 * The launcher makes an archive of those, from which later servers start.
 */
final class TrainingRun {
  private static final String REQUESTS = "SET k v\r\nGET k\r\nBGSAVE\r\nINFO\r\n";

  private TrainingRun() {}

  /** Its files go to a folder that the caller removes. */
  static void in(String folder) throws ConfigException, IOException {
    Config config =
        Config.fromArguments(List.of("--bind", "127.0.0.1", "--port", "0", "--dir", folder));
    WarmUp.loadAhead().join();
    ServerLog.follow(config);
    new PidFile(config).delete();
    Signals.ignore("HUP");
    try (Server server = Server.start(config);
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), server.port())) {
      socket.getOutputStream().write(REQUESTS.getBytes(StandardCharsets.US_ASCII));
      socket.shutdownOutput();
      socket.getInputStream().readAllBytes();
      WarmUp.run();
    }
  }
}
