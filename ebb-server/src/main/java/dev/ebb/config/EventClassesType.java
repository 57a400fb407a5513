package dev.ebb.config;

import java.util.List;
import java.util.Set;

/** The type of {@code notify-keyspace-events}. */
final class EventClassesType implements DirectiveType<Set<EventClass>> {
  @Override
  public String summary() {
    return "event letters";
  }

  @Override
  public Set<EventClass> parse(List<String> words) throws BadValueException {
    return EventClass.parse(words.get(0));
  }

  @Override
  public String format(Set<EventClass> classes) {
    return EventClass.reported(classes);
  }

  @Override
  public List<List<String>> lines(Set<EventClass> classes) {
    return List.of(List.of(EventClass.letters(classes)));
  }
}
