package dev.ebb.config;

import static dev.ebb.config.Directive.Trait.IMMUTABLE;

import java.util.List;

/** The directives of the status page and the metrics. */
public final class WebDirectives {
  static final Catalog.Builder DECLARED = SecurityDirectives.DECLARED;

  public static final Directive<Integer> HTTP_PORT =
      DECLARED.add(
          "http-port",
          NumberTypes.integer(0, 65535),
          0,
          "The port of the status page, `/metrics` and `/health`; 0 means none.",
          IMMUTABLE);

  public static final Directive<String> HTTP_BIND =
      DECLARED.add(
          "http-bind",
          TextTypes.text(),
          "127.0.0.1",
          "The address on which `http-port` listens.",
          IMMUTABLE);

  public static final Directive<List<String>> HTTP_HOSTS =
      DECLARED.add(
          "http-hosts",
          ListTypes.anyWords(),
          List.of(),
          "The names by which `http-port` may be called, beside `localhost` and addresses.");

  private WebDirectives() {}
}
