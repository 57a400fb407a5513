package dev.ebb.bench;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.measure.Breadth;
import dev.ebb.bench.measure.CacheAside;
import dev.ebb.bench.measure.Churn;
import dev.ebb.bench.measure.Clustering;
import dev.ebb.bench.measure.CollectionTypes;
import dev.ebb.bench.measure.Compare;
import dev.ebb.bench.measure.Eviction;
import dev.ebb.bench.measure.GroupCost;
import dev.ebb.bench.measure.Growth;
import dev.ebb.bench.measure.KeyRuleCost;
import dev.ebb.bench.measure.Lag;
import dev.ebb.bench.measure.Memory;
import dev.ebb.bench.measure.Replication;
import dev.ebb.bench.measure.Saving;
import dev.ebb.bench.measure.Scripts;
import dev.ebb.bench.measure.StartUp;
import dev.ebb.bench.measure.Storm;
import dev.ebb.bench.measure.Strategies;
import dev.ebb.bench.measure.Throughput;
import dev.ebb.bench.preflight.Preflight;
import dev.ebb.bench.replay.Replay;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The entry point. It exits with 1 when a measure fails, and with 2 on a wrong command line. */
@Command(
    name = "ebb-bench",
    description = "Measures Ebb, Redis, Valkey or any other RESP server over the wire.",
    synopsisSubcommandLabel = "MEASURE",
    commandListHeading = "%nMeasures:%n",
    subcommands = {
      Compare.class,
      Lag.class,
      Storm.class,
      Memory.class,
      Churn.class,
      StartUp.class,
      Throughput.class,
      Breadth.class,
      Eviction.class,
      CacheAside.class,
      CollectionTypes.class,
      Scripts.class,
      Saving.class,
      KeyRuleCost.class,
      GroupCost.class,
      Replication.class,
      Clustering.class,
      Growth.class,
      Strategies.class,
      Replay.class,
      Preflight.class
    })
public final class EbbBench {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private EbbBench() {}

  public static void main(String[] args) {
    // On Ctrl-C or SIGTERM the measure is interrupted, and the JVM waits for it to clean up.
    Thread measuring = Thread.currentThread();
    var finished = new CompletableFuture<Boolean>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  measuring.interrupt();
                  finished.join();
                }));
    int status;
    try {
      status = commandLine().execute(args);
    } finally {
      finished.complete(true);
    }
    System.exit(status);
  }

  static CommandLine commandLine() {
    return new CommandLine(new EbbBench())
        .setExpandAtFiles(false) // a password may start with @
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler(EbbBench::reportMisuse)
        .setExecutionExceptionHandler(EbbBench::reportFailure);
  }

  private static int reportMisuse(ParameterException misuse, String[] args) {
    CommandLine command = misuse.getCommandLine();
    printError(
        command,
        misuse.getMessage() + " (see " + command.getCommandSpec().qualifiedName() + " --help)");
    return ExitCode.USAGE;
  }

  private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    if (!(failure instanceof BenchException)) {
      throw failure;
    }
    printError(command, String.valueOf(failure.getMessage()));
    for (Throwable whileCleaningUp : failure.getSuppressed()) {
      printError(command, String.valueOf(whileCleaningUp.getMessage()));
    }
    return ExitCode.SOFTWARE;
  }

  /** Messages quote arguments and replies, whose control characters must not reach a terminal. */
  private static void printError(CommandLine command, String message) {
    command.getErr().println("ebb-bench: " + message.replaceAll("\\p{Cc}+", " "));
  }
}
