package dev.ebb.config;

import java.util.List;
import java.util.Set;

/**
 * The declaration of a directive. The file, the flags, CONFIG and the manual all derive from it.
 *
 * @param <T> the type of its value, which is immutable
 */
public final class Directive<T> {

  enum Trait {
    /** Set only at start-up. */
    IMMUTABLE,
    /** CONFIG SET needs {@code enable-protected-configs}. */
    PROTECTED,
    /** CONFIG GET finds it by its exact name, but not by a pattern. */
    HIDDEN,
    /** Unknown to CONFIG GET and SET. */
    FILE_ONLY,
    /** Its value may hold a password, so no message shows it. */
    SECRET,
    /** It names a file, which CONFIG SET reads again even if the name is the same. */
    REREAD,
    /** Checked and stored, but nothing reads it. */
    NO_EFFECT,
    /** Ignoring it would break a promise to the user, so only its default is accepted. */
    UNSUPPORTED
  }

  private final int index;
  private final List<String> names;
  private final DirectiveType<T> type;
  private final T defaultValue;
  private final String description;
  private final Set<Trait> traits;

  Directive(
      int index,
      List<String> names,
      DirectiveType<T> type,
      T defaultValue,
      String description,
      Set<Trait> traits) {
    this.index = index;
    this.names = List.copyOf(names);
    this.type = type;
    this.defaultValue = defaultValue;
    this.description = description;
    this.traits = Set.copyOf(traits);
  }

  public String name() {
    return names.get(0);
  }

  public T defaultValue() {
    return defaultValue;
  }

  /** Its place in {@link Catalog#directives}, and in every array of values. */
  int index() {
    return index;
  }

  /** Its name, then its aliases. */
  List<String> names() {
    return names;
  }

  DirectiveType<T> type() {
    return type;
  }

  /** For the manual's table. */
  String description() {
    return description;
  }

  boolean is(Trait trait) {
    return traits.contains(trait);
  }

  @Override
  public String toString() {
    return name();
  }
}
