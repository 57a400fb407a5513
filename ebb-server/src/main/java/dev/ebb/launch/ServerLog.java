package dev.ebb.launch;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.config.Directives;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** Sends the process's log to {@code logfile} or standard output, at {@code loglevel}. */
public final class ServerLog {
  /** The default manager drops its handlers as the JVM starts to exit, and the last lines too. */
  public static final class LastingManager extends LogManager {
    @Override
    public void reset() {}
  }

  private ServerLog() {}

  /** Must run before anything logs. */
  static void claimLogManager() {
    System.setProperty("java.util.logging.manager", LastingManager.class.getName());
    System.setProperty(
        "java.util.logging.SimpleFormatter.format", "%1$tF %1$tT.%1$tL %4$s %5$s%6$s%n");
  }

  static void follow(Config config) throws ConfigException {
    Handler handler =
        new StreamHandler(open(config), new SimpleFormatter()) {
          @Override
          public synchronized void publish(LogRecord line) {
            // Netty's debug lines are about its own insides.
            if (line.getLevel().intValue() >= Level.INFO.intValue()
                || line.getLoggerName().startsWith("dev.ebb.")) {
              super.publish(line);
              flush();
            }
          }
        };
    handler.setLevel(Level.ALL);
    Logger root = Logger.getLogger("");
    for (Handler console : root.getHandlers()) {
      root.removeHandler(console);
    }
    root.addHandler(handler);
    root.setLevel(level(config));
    config.onChange(() -> root.setLevel(level(config)), Directives.LOGLEVEL);
  }

  private static OutputStream open(Config config) throws ConfigException {
    String name = config.get(Directives.LOGFILE);
    try {
      return name.isEmpty()
          ? System.out
          : new FileOutputStream(config.get(Directives.DIR).resolve(name).toFile(), true);
    } catch (FileNotFoundException e) {
      throw new ConfigException("cannot open the logfile " + e.getMessage(), e);
    }
  }

  private static Level level(Config config) {
    return switch (config.get(Directives.LOGLEVEL)) {
      case DEBUG, VERBOSE -> Level.FINE;
      case NOTICE -> Level.INFO;
      case WARNING -> Level.WARNING;
      case NOTHING -> Level.OFF;
    };
  }
}
