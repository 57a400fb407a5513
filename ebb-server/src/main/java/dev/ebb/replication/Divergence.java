package dev.ebb.replication;

import dev.ebb.client.Session;
import dev.ebb.config.ReplicationDirectives;
import dev.ebb.text.Words;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The commands of the primary that have failed here since the last full sync. */
public final class Divergence {
  private static final Logger LOG = LoggerFactory.getLogger(Divergence.class);
  private static final long REPORT_MILLIS = 1_000;

  private final Surroundings server;
  private long count;
  private String lastError = "";
  private long reportedMillis;

  Divergence(Surroundings server) {
    this.server = server;
  }

  /** Takes over the faults of the primary's client. */
  void check(Session session, History history) {
    if (session.fault == null) {
      return;
    }
    boolean isFirst = count == 0;
    count += session.faultCount;
    lastError = Words.quote(session.fault);
    if (session.fault.startsWith("ERR Protocol error")) {
      // A partial sync would bring the same bytes again.
      history.stopRecording();
    }
    session.fault = null;
    session.faultCount = 0;
    String report =
        "a command of the primary has failed, so this replica's data may differ from it: "
            + lastError;
    if (!server.config().get(ReplicationDirectives.PROPAGATION_ERROR_BEHAVIOR).equals("ignore")) {
      server.host().fail(new IOException(report));
    } else if (isFirst || server.time().runningMillis() - reportedMillis >= REPORT_MILLIS) {
      reportedMillis = server.time().runningMillis();
      LOG.error("CRITICAL: {} ({} so far)", report, count);
    }
  }

  void clear() {
    count = 0;
    lastError = "";
  }

  public long count() {
    return count;
  }

  /** In quotes, as printable ASCII. */
  public String lastError() {
    return lastError;
  }
}
