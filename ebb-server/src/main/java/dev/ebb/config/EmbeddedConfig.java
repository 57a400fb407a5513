package dev.ebb.config;

import dev.ebb.config.ConfigFile.Statement;
import dev.ebb.text.ByteStrings;
import dev.ebb.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The file and directives that a program gives an embedded server, over defaults of its own. */
public final class EmbeddedConfig {
  private final List<Statement> statements = new ArrayList<>();
  private @Nullable Path file;
  private boolean isDaemon;

  /** Lets the JVM exit while the server runs, for an owner that closes it in a shutdown hook. */
  public void useDaemonThreads() {
    isDaemon = true;
  }

  public boolean isDaemon() {
    return isDaemon;
  }

  public void readFrom(Path file) {
    this.file = file.toAbsolutePath();
  }

  public void set(String directive, String value) {
    set("EbbServer.Builder.set", directive, value);
  }

  /** {@code place} says where it was written. */
  public void set(String place, String directive, String value) {
    List<String> words = List.of(ByteStrings.fromText(directive), ByteStrings.fromText(value));
    statements.add(Statement.of(place, words));
  }

  /** Takes a line as a config file would hold it. {@code place} says where it was written. */
  public void addLine(String place, String line) {
    try {
      List<String> words = ByteStrings.split(ByteStrings.fromText(line));
      if (!words.isEmpty()) {
        statements.add(Statement.of(place, words));
      }
    } catch (Words.UnbalancedQuotesException e) {
      throw new IllegalArgumentException(Mistakes.unbalancedQuotes(place, line).getMessage(), e);
    }
  }

  /** Makes a new config at each call. */
  public Config load() throws ConfigException {
    var loader = new ConfigLoader();
    DirectiveValues defaults = loader.unsettledValues();
    defaults.put(Directives.PORT, 0);
    defaults.put(Directives.BIND, List.of("127.0.0.1"));
    defaults.put(PersistenceDirectives.SAVE, List.of());
    return Config.load(loader, file, statements);
  }

  /** If not, a {@code dump.rdb} in the application's working folder is none of its business. */
  public static boolean asksForFiles(Config config) {
    return config.isSetByUser(Directives.DIR)
        || config.isSetByUser(PersistenceDirectives.DBFILENAME)
        || config.get(PersistenceDirectives.APPENDONLY)
        || !config.get(PersistenceDirectives.SAVE).isEmpty();
  }

  /** The directives that were set although only a process of Ebb's own acts on them. */
  public static List<String> processDirectives(Config config) {
    return Stream.of(
            Directives.LOGFILE,
            Directives.LOGLEVEL,
            Directives.PIDFILE,
            OperatorDirectives.DAEMONIZE,
            OperatorDirectives.SUPERVISED)
        .filter(config::isSetByUser)
        .map(Directive::name)
        .toList();
  }
}
