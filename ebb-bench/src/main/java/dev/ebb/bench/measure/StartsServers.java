package dev.ebb.bench.measure;

import dev.ebb.bench.report.Progress;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Nodes;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A subcommand that, unlike a {@link Measure}, starts and kills the servers that it measures. */
@Command(showDefaultValues = true, sortOptions = false, sortSynopsis = false)
abstract class StartsServers implements Runnable {
  @Spec
  @SuppressWarnings("NullAway.Init") // picocli sets it
  CommandSpec spec;

  @Mixin StartOptions start = new StartOptions();

  abstract Table measure(Progress progress);

  final Nodes nodes(Progress progress) {
    return new Nodes(start.command, start.port, progress);
  }

  final Table take() {
    return measure(new Progress(spec.commandLine().getErr(), System::nanoTime));
  }

  @Override
  public final void run() {
    PrintWriter out = spec.commandLine().getOut();
    out.print(take());
    out.flush();
  }
}
