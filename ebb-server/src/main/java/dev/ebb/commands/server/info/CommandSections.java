package dev.ebb.commands.server.info;

import dev.ebb.config.Directives;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.ServerState;
import dev.ebb.stats.CommandTally;
import java.util.List;
import java.util.StringJoiner;
import org.HdrHistogram.Histogram;

/** The sections of INFO that have a line for each command, or for each kind of error. */
final class CommandSections {
  private CommandSections() {}

  static void calls(ServerState server, Fields fields) {
    for (Command command : server.commands.withSubcommands()) {
      CommandTally tally = server.tallyOf(command);
      if (tally.calls + tally.rejected + tally.failed > 0) {
        fields.add("cmdstat_" + command.name(), callsOf(tally) + slowCallsOf(tally));
      }
    }
  }

  private static String callsOf(CommandTally tally) {
    double microsPerCall = tally.calls == 0 ? 0 : (double) tally.nanos / 1e3 / (double) tally.calls;
    return ("calls=" + tally.calls)
        + (",usec=" + tally.nanos / 1000)
        + (",usec_per_call=" + Fields.decimal(microsPerCall, 2))
        + (",rejected_calls=" + tally.rejected)
        + (",failed_calls=" + tally.failed);
  }

  private static String slowCallsOf(CommandTally tally) {
    return tally.slowCalls == 0
        ? ""
        : (",slowlog_count=" + tally.slowCalls)
            + (",slowlog_time_ms_sum=" + Fields.decimal((double) tally.slowNanos / 1e6, 2))
            + (",slowlog_time_ms_max=" + Fields.decimal((double) tally.slowestNanos / 1e6, 2));
  }

  static void errors(ServerState server, Fields fields) {
    server
        .statistics
        .errorsByCode()
        .forEach((code, count) -> fields.add("errorstat_" + code, "count=" + count));
  }

  static void latencies(ServerState server, Fields fields) {
    List<String> percentiles = server.config.get(Directives.LATENCY_TRACKING_INFO_PERCENTILES);
    if (!server.config.get(Directives.LATENCY_TRACKING) || percentiles.isEmpty()) {
      return;
    }
    for (Command command : server.commands.withSubcommands()) {
      Histogram nanos = server.tallyOf(command).latencyNanos();
      if (nanos != null) {
        StringJoiner line = new StringJoiner(",");
        for (String percentile : percentiles) {
          double micros = (double) nanos.getValueAtPercentile(Double.parseDouble(percentile)) / 1e3;
          line.add("p" + percentile + "=" + Fields.decimal(micros, 3));
        }
        fields.add("latency_percentiles_usec_" + command.name(), line.toString());
      }
    }
  }
}
