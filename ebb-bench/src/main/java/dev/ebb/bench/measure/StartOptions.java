package dev.ebb.bench.measure;

import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** The options of a measure that starts its own servers. */
final class StartOptions {
  @Option(
      names = "--start",
      paramLabel = "COMMAND",
      required = true,
      showDefaultValue = Visibility.NEVER,
      description =
          "A shell command that runs a server in the foreground. Directives are appended.")
  String command = "";

  @Option(
      names = "--port",
      paramLabel = "PORT",
      required = true,
      converter = OptionTypes.Port.class,
      showDefaultValue = Visibility.NEVER,
      description = "The first of four free ports on loopback. Those 10,000 above are used too.")
  int port;
}
