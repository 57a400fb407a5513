package dev.ebb.bench.client;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The fields of an INFO reply. */
public record Info(Map<String, String> fields) {
  private static final Pattern KEY_COUNT = Pattern.compile("^keys=(\\d{1,18})");

  public static Info parse(String text) {
    var fields = new HashMap<String, String>();
    for (String line : text.lines().toList()) {
      int colon = line.indexOf(':');
      if (colon > 0) {
        fields.put(line.substring(0, colon), line.substring(colon + 1));
      }
    }
    return new Info(fields);
  }

  public double number(String field) {
    try {
      return Double.parseDouble(fields.getOrDefault(field, ""));
    } catch (NumberFormatException e) {
      throw new BenchException("the server's INFO has no number for " + field, e);
    }
  }

  /** The keys of all databases, from the keyspace section. */
  public long keyCount() {
    return fields.values().stream()
        .flatMap(database -> KEY_COUNT.matcher(database).results())
        .mapToLong(keys -> Long.parseLong(keys.group(1)))
        .sum();
  }
}
