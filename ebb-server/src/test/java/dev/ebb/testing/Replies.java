package dev.ebb.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Takes apart what {@link Resp} has decoded. */
public final class Replies {
  private Replies() {}

  /** The elements of an array, set, map or push. */
  public static List<Object> list(Object reply) {
    return reply instanceof Resp.Aggregate aggregate
        ? aggregate.elements()
        : new ArrayList<>((List<?>) reply);
  }

  /** A map, or an array of names and values in turn. */
  public static Map<String, Object> map(Object reply) {
    List<Object> elements = list(reply);
    Map<String, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < elements.size(); i += 2) {
      map.put((String) elements.get(i), elements.get(i + 1));
    }
    return map;
  }

  /** The fields of INFO's text. */
  public static Map<String, String> infoFields(Object text) {
    return ((String) text)
        .lines()
        .filter(line -> !line.isEmpty() && !line.startsWith("#"))
        .map(line -> line.split(":", 2))
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
  }

  public static void assertError(Object reply, String start) {
    assertThat(reply)
        .isInstanceOfSatisfying(
            Resp.Line.class, line -> assertThat(line.type() + line.text()).startsWith("-" + start));
  }
}
