package dev.ebb.bench;

import java.io.PrintWriter;
import java.io.StringWriter;

/** What a run printed, and its exit status. */
record Outcome(int status, String out, String err) {
  static Outcome ofBench(String arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        EbbBench.commandLine()
            .setOut(new PrintWriter(out, true))
            .setErr(new PrintWriter(err, true))
            .execute(arguments.isEmpty() ? new String[0] : arguments.split(" ", -1));
    return new Outcome(status, out.toString(), err.toString());
  }
}
