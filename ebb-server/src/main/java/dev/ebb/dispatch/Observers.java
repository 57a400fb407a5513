package dev.ebb.dispatch;

import static dev.ebb.config.Directives.LATENCY_TRACKING;
import static dev.ebb.config.Directives.SLOWLOG_ENTRY_MAX_ARGC;
import static dev.ebb.config.Directives.SLOWLOG_ENTRY_MAX_STRING_LEN;
import static dev.ebb.config.Directives.SLOWLOG_LOG_SLOWER_THAN;
import static dev.ebb.config.Directives.SLOWLOG_MAX_LEN;
import static java.util.concurrent.TimeUnit.MICROSECONDS;

import dev.ebb.client.Tracker;
import dev.ebb.stats.CommandTally;
import dev.ebb.stats.Statistics;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.time.Time;
import java.util.ArrayList;
import java.util.List;

/**
 * Times each command, and tells those who follow commands: the statistics, the slow log, monitors
 * and client tracking. In a pipeline one reading of the stopwatch ends a lap and starts the next. A
 * reading is dear beside a GET, so a few small calls of one brief command share a lap.
 */
final class Observers {
  /** Whatever the directives say, an entry of the slow log keeps no more than these. */
  private static final int MAX_LOGGED_WORDS = 4096;

  private static final int MAX_LOGGED_BYTES = 256 << 10;

  private static final int MAX_CALLS_PER_LAP = 16;
  private static final int MAX_SHARING_BYTES = 1024;

  /** With a lower threshold, the slow log could blame a call for the time of several. */
  private static final long SHARED_FROM_SLOW_NANOS = 1_000_000;

  private final ServerState server;
  private final Time time;
  private final Statistics statistics;
  private final Monitors monitors;
  private long lapNanos;
  private int earlierCallsInLap;
  private long slowNanos;
  private boolean tracksLatency;

  Observers(ServerState server) {
    this.server = server;
    this.time = server.time;
    this.statistics = server.statistics;
    this.monitors = server.monitors;
    configure();
    server.config.onChange(
        this::configure, SLOWLOG_LOG_SLOWER_THAN, SLOWLOG_MAX_LEN, LATENCY_TRACKING);
  }

  private void configure() {
    long micros = server.config.get(SLOWLOG_LOG_SLOWER_THAN);
    slowNanos = micros < 0 ? Long.MAX_VALUE : MICROSECONDS.toNanos(micros);
    tracksLatency = server.config.get(LATENCY_TRACKING);
    server.slowLog.limitTo(server.config.get(SLOWLOG_MAX_LEN));
  }

  /** Leaves the time since the last command out of the next one's. */
  long startLap() {
    earlierCallsInLap = 0;
    lapNanos = time.nanos();
    return lapNanos;
  }

  /** Returns when the command starts. A script is shown ahead of the commands that it calls. */
  long beforeRun(Call call) {
    if (monitors.areListening() && call.command().runsScript()) {
      show(call);
    }
    return lapNanos;
  }

  /** Stands in for {@link #afterRun}, if it returns true, ahead of a call of the same command. */
  boolean sharesLap(Call call, Command command, long replyBytes) {
    boolean shares =
        command.isBrief()
            && earlierCallsInLap + 1 < MAX_CALLS_PER_LAP
            && call.request().byteCount() + replyBytes <= MAX_SHARING_BYTES
            && slowNanos >= SHARED_FROM_SLOW_NANOS
            && !monitors.areListening()
            && call.session().tracker == null;
    if (shares) {
      earlierCallsInLap++;
      statistics.tally(command.number()).calls++;
    }
    return shares;
  }

  void afterRun(Call call, Command command, long startNanos) {
    int calls = earlierCallsInLap + 1;
    long nanos = startLap() - startNanos;
    CommandTally tally = statistics.tally(command.number());
    tally.calls++;
    tally.nanos += nanos;
    if (tracksLatency) {
      tally.noteLatency(nanos / calls, calls);
    }
    if (nanos >= slowNanos || monitors.areListening() || call.session().tracker != null) {
      tellOthers(call, tally, nanos);
    }
  }

  /** The first run of a blocked request was its call. The later ones add only their time. */
  void afterRerun(Call call, Command command, long startNanos) {
    startLap();
    CommandTally tally = statistics.tally(command.number());
    tally.nanos += lapNanos - startNanos;
    logIfSlow(call, tally, lapNanos - startNanos);
    trackReads(call);
  }

  private void tellOthers(Call call, CommandTally tally, long nanos) {
    logIfSlow(call, tally, nanos);
    trackReads(call);
    if (monitors.areListening() && !call.command().runsScript()) {
      show(call);
    }
  }

  private void show(Call call) {
    monitors.show(call);
    startLap();
  }

  /** A script's keys are tracked by the commands that read them. */
  private void trackReads(Call call) {
    Tracker tracker = call.session().tracker;
    Command command = call.command();
    if (tracker == null
        || !tracker.cachesReads()
        || !command.has(Flag.READONLY)
        || command.runsScript()) {
      return;
    }
    command.forEachKey(
        call.request(), i -> server.tracking.remember(call.client(), call.argument(i)));
  }

  private void logIfSlow(Call call, CommandTally tally, long nanos) {
    if (nanos >= slowNanos && !call.command().has(Flag.SKIP_SLOWLOG)) {
      tally.noteSlow(nanos);
      server.slowLog.add(
          call.nowMillis() / 1000,
          nanos / 1000,
          abridged(call),
          call.client().connection().remoteAddress(),
          call.session().name);
      startLap();
    }
  }

  private List<String> abridged(Call call) {
    int maxWords = Math.min(MAX_LOGGED_WORDS, server.config.get(SLOWLOG_ENTRY_MAX_ARGC));
    int shown = call.count() <= maxWords ? call.count() : maxWords - 1;
    long maxBytes =
        Math.min(MAX_LOGGED_BYTES / shown, server.config.get(SLOWLOG_ENTRY_MAX_STRING_LEN));
    List<String> words = new ArrayList<>();
    for (int i = 0; i < shown; i++) {
      Bytes word = call.command().shownArgument(call, i);
      int kept = (int) Math.min(maxBytes, word.length());
      String rest = kept == word.length() ? "" : "... (" + (word.length() - kept) + " more bytes)";
      words.add(word.range(0, kept).toLatin1() + rest);
    }
    if (shown < call.count()) {
      words.add("... (" + (call.count() - shown) + " more arguments)");
    }
    return words;
  }
}
