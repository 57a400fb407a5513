package dev.ebb.config;

import static dev.ebb.testing.GeneratedDocs.assertCurrent;
import static dev.ebb.testing.GeneratedDocs.table;

import dev.ebb.config.Directive.Trait;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ConfigDocsTest {
  private static final String PAGE = "configuration.md";

  @Test
  void directivesWithEffectAreCurrent() throws Exception {
    List<List<String>> rows =
        rows(
            directive -> !directive.is(Trait.NO_EFFECT) && !directive.is(Trait.UNSUPPORTED),
            directive ->
                List.of(
                    names(directive),
                    directive.type().summary(),
                    defaultValue(directive),
                    configSet(directive),
                    directive.description()));

    assertCurrent(
        PAGE,
        "directives",
        table(List.of("directive", "values", "default", "CONFIG SET", "meaning"), rows));
  }

  @Test
  void unsupportedDirectivesAreCurrent() throws Exception {
    List<List<String>> rows =
        rows(
            directive -> directive.is(Trait.UNSUPPORTED),
            directive ->
                List.of(
                    names(directive),
                    directive.is(Trait.FILE_ONLY) ? "none" : defaultValue(directive)));

    assertCurrent(PAGE, "unsupported", table(List.of("directive", "accepted value"), rows));
  }

  @Test
  void directivesWithoutEffectAreCurrent() throws Exception {
    List<List<String>> rows =
        rows(
            directive -> directive.is(Trait.NO_EFFECT),
            directive ->
                List.of(
                    names(directive),
                    directive.type().summary(),
                    defaultValue(directive),
                    configSet(directive)));

    assertCurrent(
        PAGE, "no effect", table(List.of("directive", "values", "default", "CONFIG SET"), rows));
  }

  private static List<List<String>> rows(
      Predicate<Directive<?>> wanted, Function<Directive<?>, List<String>> row) {
    return AllDirectives.CATALOG.directives().stream().filter(wanted).map(row).toList();
  }

  private static String names(Directive<?> directive) {
    return directive.names().stream().collect(Collectors.joining("`, `", "`", "`"));
  }

  private static String defaultValue(Directive<?> directive) {
    if (directive.equals(Directives.DIR)) {
      return "the working folder";
    }
    String value = DirectiveValues.defaults().format(directive);
    return value.isEmpty() ? "empty" : "`" + value + "`";
  }

  private static String configSet(Directive<?> directive) {
    if (directive.is(Trait.IMMUTABLE) || directive.is(Trait.FILE_ONLY)) {
      return "no";
    }
    return directive.is(Trait.PROTECTED) ? "protected" : "yes";
  }
}
