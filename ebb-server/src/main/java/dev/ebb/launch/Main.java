package dev.ebb.launch;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.config.Directives;
import dev.ebb.config.OperatorDirectives;
import dev.ebb.config.SecurityDirectives;
import dev.ebb.lifecycle.Server;
import dev.ebb.lifecycle.Systemd;
import dev.ebb.lifecycle.WarmUp;
import dev.ebb.version.Version;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** {@code ebb-server [redis.conf] [--directive value]...} */
public final class Main {
  private static final String USAGE =
      """
      Usage: ebb-server [redis.conf] [--directive value]... [-]
             ebb-server --help | --version | --prepare

      Starts Ebb, a Redis-compatible cache server. Directives are Redis's, and a flag
      overrides the file. docs/configuration.md lists them. With -, they are also read from
      standard input. The launcher's --prepare makes an archive of classes beside the jar,
      with which the server starts sooner.

      Examples:
        ebb-server
        ebb-server --port 6380 --maxmemory 1gb --maxmemory-policy allkeys-lru
        ebb-server /etc/redis/redis.conf --expire-strategy sampled

      Environment:
        JAVA_HOME      the JVM to run on (Java 17 or later), unless one is bundled
        EBB_JAVA_OPTS  options for that JVM
      """;

  /** Those who have waited for the start are served before the warm-up takes a core. */
  private static final long FIRST_CLIENTS_NANOS = 100_000_000;

  private Main() {}

  public static void main(String[] arguments) {
    ServerLog.claimLogManager();
    // Netty's check for leaked buffers records a stack trace for one in 128.
    System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
    // Netty would search the network interfaces for its channels' ids, which Ebb never shows.
    System.getProperties().putIfAbsent("io.netty.machineId", "00:00:00:00:00:01");
    System.getProperties().putIfAbsent("io.netty.processId", "1");
    // Its allocators would load the flight recorder, to report each buffer.
    System.getProperties().putIfAbsent("io.netty.jfr.enabled", "false");
    switch (arguments.length == 0 ? "" : arguments[0]) {
      case "--help", "-h" -> System.out.print(USAGE);
      case "--version", "-v" ->
          System.out.println("Ebb " + Version.ebb() + " (commands of Redis " + Version.REDIS + ")");
      default -> {
        try {
          // Only the launcher sets this.
          String trainingFolder = System.getProperty("ebb.training");
          if (trainingFolder != null) {
            TrainingRun.in(trainingFolder);
            System.exit(0);
          }
          System.exit(run(List.of(arguments)));
        } catch (ConfigException | IOException e) {
          System.err.println("ebb-server: " + e.getMessage());
          System.exit(1);
        }
      }
    }
  }

  @SuppressWarnings("InputStreamSlowMultibyteRead") // A config file is short.
  private static int run(List<String> arguments) throws ConfigException, IOException {
    // A daemon needs what was read, too.
    var copy = new ByteArrayOutputStream();
    InputStream input =
        new InputStream() {
          @Override
          public int read() throws IOException {
            int next = System.in.read();
            if (next >= 0) {
              copy.write(next);
            }
            return next;
          }
        };
    CompletableFuture<?> loading = WarmUp.loadAhead();
    Config config;
    try {
      config = Config.fromArguments(arguments, input);
    } finally {
      // An exit in the middle of it would leave a native library in the temporary folder.
      loading.join();
    }
    if (!config.get(OperatorDirectives.DAEMONIZE)
        || Daemon.isThisProcess()
        || Systemd.of(config).supervises()) {
      return serve(config);
    }
    return Daemon.start(arguments, copy.toByteArray());
  }

  /** Serves until SHUTDOWN, a signal or a failure, and returns the exit status. */
  private static int serve(Config config) throws ConfigException, IOException {
    if (config.get(Directives.PORT) == 0
        && config.get(SecurityDirectives.TLS_PORT) == 0
        && config.get(Directives.UNIXSOCKET).isEmpty()) {
      throw new ConfigException("port 0 turns TCP off, which leaves nothing to listen on");
    }
    ServerLog.follow(config);
    PidFile pidFile = new PidFile(config);
    // A signal can come as soon as the server says that it is ready, before start has returned.
    var started = new CompletableFuture<Optional<Server>>();
    Runnable stop =
        () -> {
          Signals.handle("INT", () -> endWithoutSaving(pidFile));
          started.join().ifPresent(server -> stop(server, pidFile));
        };
    Signals.ignore("HUP");
    Runtime.getRuntime().addShutdownHook(new Thread(stop, "ebb-stop"));
    try {
      Server server = Server.start(config);
      pidFile.write();
      started.complete(Optional.of(server));
      if (Daemon.isThisProcess()) {
        Daemon.detach();
      }
      LockSupport.parkNanos(FIRST_CLIENTS_NANOS);
      WarmUp.run();
      return server.awaitStop() ? 0 : 1;
    } finally {
      started.complete(Optional.empty());
    }
  }

  /** The disk may be what holds a shutdown up, so one who insists does not wait for it. */
  private static void endWithoutSaving(PidFile pidFile) {
    LoggerFactory.getLogger(Main.class).warn("SIGINT during a shutdown: Ebb ends without saving");
    pidFile.delete();
    Runtime.getRuntime().halt(1);
  }

  private static void stop(Server server, PidFile pidFile) {
    server.closeWhenSaved();
    pidFile.delete();
    LoggerFactory.getLogger(Main.class).info("Ebb has stopped");
    // Left to itself the JVM exits with 143 after SIGTERM, which supervisors take for a failure.
    Runtime.getRuntime().halt(server.awaitStop() ? 0 : 1);
  }
}
