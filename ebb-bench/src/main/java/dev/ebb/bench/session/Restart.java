package dev.ebb.bench.session;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Endpoint;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;

/** Shuts a server down, and starts it again with the user's command. */
final class Restart {
  private static final long POLL_MILLIS = 10;
  private static final long GIVE_UP_MILLIS = 600_000;

  private Restart() {}

  /** Returns the microseconds from running the command until the server has loaded its data. */
  static long time(Endpoint endpoint, Clock clock, String command) {
    long giveUpMillis = clock.millis() + GIVE_UP_MILLIS;
    stop(endpoint, clock, giveUpMillis);
    long startMicros = clock.micros();
    Process started = start(command);
    while (!isReady(endpoint)) {
      if (!started.isAlive() && started.exitValue() != 0) {
        throw new BenchException("the --restart command ended with status " + started.exitValue());
      }
      pause(clock, giveUpMillis, "come back");
    }
    return clock.micros() - startMicros;
  }

  private static void stop(Endpoint endpoint, Clock clock, long giveUpMillis) {
    try (Connection connection = Connection.open(endpoint)) {
      long pid = (long) connection.info("server").number("process_id");
      connection.callUntilClosed("SHUTDOWN", "NOSAVE");
      // A process goes on giving back its memory after it has closed its sockets.
      while (ProcessHandle.of(pid).flatMap(process -> process.info().command()).isPresent()) {
        pause(clock, giveUpMillis, "end");
      }
    }
  }

  private static Process start(String command) {
    try {
      return new ProcessBuilder("sh", "-c", command)
          .redirectErrorStream(true)
          .redirectOutput(Redirect.DISCARD)
          .start();
    } catch (IOException e) {
      throw new BenchException("cannot run the --restart command: " + e.getMessage(), e);
    }
  }

  private static boolean isReady(Endpoint endpoint) {
    try (Connection connection = Connection.open(endpoint)) {
      return connection.info("persistence").number("loading") == 0;
    } catch (BenchException refusedOrLoading) {
      return false;
    }
  }

  private static void pause(Clock clock, long giveUpMillis, String awaited) {
    if (clock.millis() > giveUpMillis) {
      throw new BenchException("the server did not " + awaited + " within ten minutes");
    }
    clock.sleep(POLL_MILLIS);
  }
}
