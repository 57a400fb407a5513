package dev.ebb.launch;

import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.config.Directives;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Objects;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.jspecify.annotations.Nullable;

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
  }

  static void follow(Config config) throws ConfigException {
    String name = config.get(Directives.LOGFILE);
    Handler handler;
    try {
      handler = new Lines(name.isEmpty() ? null : config.get(Directives.DIR).resolve(name));
    } catch (IOException e) {
      throw new ConfigException("cannot open the logfile " + e.getMessage(), e);
    }
    handler.setLevel(Level.ALL);
    Logger root = Logger.getLogger("");
    for (Handler console : root.getHandlers()) {
      root.removeHandler(console);
    }
    root.addHandler(handler);
    root.setLevel(level(config));
    config.onChange(() -> root.setLevel(level(config)), Directives.LOGLEVEL);
  }

  /** The JDK's own formatter would load its locales, which is a tenth of a start. */
  private static final class LineFormat extends Formatter {
    private static final DateTimeFormatter TIME =
        DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT)
            .withZone(ZoneId.systemDefault());

    @Override
    public String format(LogRecord line) {
      var text = new StringWriter();
      var out = new PrintWriter(text);
      out.println(
          TIME.format(line.getInstant()) + " " + line.getLevel() + " " + formatMessage(line));
      if (line.getThrown() != null) {
        line.getThrown().printStackTrace(out);
      }
      return text.toString();
    }
  }

  /** Writes each line at once, and starts a new file when the old one has been renamed. */
  private static final class Lines extends StreamHandler {
    private final @Nullable Path file;
    private @Nullable Object openFile;

    Lines(@Nullable Path file) throws IOException {
      this.file = file;
      setFormatter(new LineFormat());
      if (file == null) {
        setOutputStream(System.out);
      } else {
        open(file);
      }
    }

    private void open(Path path) throws IOException {
      setOutputStream(new FileOutputStream(path.toFile(), true));
      openFile = identityOf(path);
    }

    private static @Nullable Object identityOf(Path path) throws IOException {
      return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }

    @Override
    public synchronized void publish(LogRecord line) {
      // Netty's debug lines are about its own insides.
      if (line.getLevel().intValue() < Level.INFO.intValue()
          && !line.getLoggerName().startsWith("dev.ebb.")) {
        return;
      }
      try {
        if (file != null && !(Files.exists(file) && Objects.equals(identityOf(file), openFile))) {
          open(file);
        }
      } catch (IOException e) {
        // The line still goes to the file that is open.
      }
      super.publish(line);
      flush();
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
