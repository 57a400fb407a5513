package dev.ebb.config;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Short ways for tests to load, read and change a configuration. */
final class Configs {
  private Configs() {}

  static Config flags(String... arguments) throws ConfigException {
    return Config.fromArguments(List.of(arguments));
  }

  /** Writes the file, and starts from it and the flags. */
  static Config load(Path file, String contents, String... flags)
      throws IOException, ConfigException {
    var arguments = new ArrayList<>(List.of(Files.writeString(file, contents).toString()));
    arguments.addAll(List.of(flags));
    return Config.fromArguments(arguments);
  }

  static String get(Config config, String name) {
    return config.query(name, candidate -> false).get(name);
  }

  static Map<String, String> all(Config config) {
    return config.query("*", candidate -> true);
  }

  static void set(Config config, String... namesAndValues) throws ConfigException {
    config.set(pairs(namesAndValues), true);
  }

  static List<Map.Entry<String, String>> pairs(String... namesAndValues) {
    var pairs = new ArrayList<Map.Entry<String, String>>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      pairs.add(Map.entry(namesAndValues[i], namesAndValues[i + 1]));
    }
    return pairs;
  }
}
