package dev.ebb.bench;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;

/** What a run printed, and its exit status. */
record Outcome(int status, String out, String err) {
  static Outcome ofBench(String arguments) {
    return ofBench(arguments.isEmpty() ? List.of() : List.of(arguments.split(" ", -1)));
  }

  static Outcome ofBench(List<String> arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        EbbBench.commandLine()
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(arguments.toArray(String[]::new));
    return new Outcome(status, out.toString(), err.toString());
  }
}
