package dev.ebb.config;

import dev.ebb.config.Directive.Trait;
import dev.ebb.text.ByteStrings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Every directive, by position and by name. */
final class Catalog {
  private final List<Directive<?>> directives;
  private final Map<String, Directive<?>> byName = new LinkedHashMap<>();

  private Catalog(List<Directive<?>> directives) {
    this.directives = directives;
    for (Directive<?> directive : directives) {
      for (String name : directive.names()) {
        if (byName.put(name, directive) != null) {
          throw new IllegalStateException(name + " is declared twice");
        }
      }
    }
  }

  List<Directive<?>> directives() {
    return directives;
  }

  /** Names and aliases; those of directives with an effect come first. */
  Set<String> names() {
    return Collections.unmodifiableSet(byName.keySet());
  }

  /** Looks up a name or an alias, in any case. */
  @Nullable Directive<?> find(String name) {
    return byName.get(ByteStrings.lowerCase(name));
  }

  /** Numbers the directives as they are declared. It accepts no more once it has built. */
  static final class Builder {
    private List<Directive<?>> declared = new ArrayList<>();

    /** Declares a directive; {@code names} is its name and any aliases, with commas between. */
    <T> Directive<T> add(
        String names, DirectiveType<T> type, T defaultValue, String description, Trait... traits) {
      var directive =
          new Directive<>(
              declared.size(),
              List.of(names.split(",", -1)),
              type,
              defaultValue,
              description,
              Set.of(traits));
      declared.add(directive);
      return directive;
    }

    Catalog build() {
      declared = List.copyOf(declared);
      return new Catalog(declared);
    }
  }
}
