package dev.ebb.bench.measure;

import dev.ebb.bench.client.Request;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Clock;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Puts the same steady stream of short-lived keys through each way of reclaiming them. The
 * deadlines are known here, so whatever DBSIZE counts beyond the live keys has expired and is still
 * held.
 */
@Command(
    name = "strategies",
    description =
        "CPU time against memory held by expired keys, for each expire-strategy (Ebb only).")
public final class Strategies extends Measure {
  private static final long TICK_MILLIS = 10;
  private static final int WARM_UP_SHARE = 5;

  @Option(
      names = "--rate",
      paramLabel = "N",
      defaultValue = "20000",
      converter = OptionTypes.Rate.class,
      description = "Short-lived keys written per second.")
  int keysPerSecond;

  @Option(
      names = "--ttl",
      paramLabel = "SECONDS",
      defaultValue = "1",
      converter = OptionTypes.Seconds.class,
      description = "How long they live.")
  long ttlMillis;

  @Option(
      names = "--background",
      paramLabel = "N",
      defaultValue = "200000",
      converter = OptionTypes.Count.class,
      description = "Keys that live a day.")
  int backgroundCount;

  @Option(
      names = "--duration",
      paramLabel = "SECONDS",
      defaultValue = "15",
      converter = OptionTypes.Seconds.class,
      description = "Length of each strategy's run.")
  long runMillis;

  /** A row of the table, and the directives that make it. */
  record Setup(String label, Map<String, String> directives) {
    static Setup of(String label, String strategy, int hz) {
      return new Setup(label, Map.of("expire-strategy", strategy, "hz", Integer.toString(hz)));
    }

    static Setup sampled(int hz) {
      return of("sampled, hz " + hz, "sampled", hz);
    }
  }

  private record Run(double keysPerSecond, double cpuShare, LongSummaryStatistics expiredHeld) {}

  private final List<Setup> setups;

  Strategies() {
    this(
        List.of(
            Setup.of("lazy", "lazy", 10),
            Setup.of("timer", "timer", 10),
            Setup.sampled(1),
            Setup.sampled(10),
            Setup.sampled(100),
            Setup.sampled(500)));
  }

  Strategies(List<Setup> setups) {
    this.setups = setups;
  }

  @Override
  List<String> directives() {
    return setups.stream()
        .flatMap(setup -> setup.directives().keySet().stream())
        .distinct()
        .toList();
  }

  @Override
  Table measure(Session session) {
    // The long-lived keys are the size of the short-lived ones, so they give the price of a key.
    double emptyBytes = session.usedBytes();
    loadLongLived(session, backgroundCount);
    double bytesPerKey = (session.usedBytes() - emptyBytes) / backgroundCount;

    // All warm up first, so that no row pays for compiling code that the later ones share.
    for (Setup setup : setups) {
      session.progress().stage(setup.label() + ": warming up");
      stream(session, setup, runMillis / WARM_UP_SHARE);
    }
    var table =
        new Table(
            "strategy",
            "writes per second",
            "CPU, ms per second",
            "expired keys, mean",
            "their MB, mean",
            "their MB, peak");
    for (Setup setup : setups) {
      session.progress().stage(setup.label());
      Run run = stream(session, setup, runMillis);
      table.row(
          setup.label(),
          Table.number(run.keysPerSecond(), 0),
          Table.number(run.cpuShare() * 1_000, 1),
          Table.number(run.expiredHeld().getAverage(), 0),
          Table.megabytes(run.expiredHeld().getAverage() * bytesPerKey),
          Table.megabytes(run.expiredHeld().getMax() * bytesPerKey));
    }
    return table;
  }

  /**
   * Writes for one TTL, until keys expire as fast as they come, and then measures for {@code
   * millis}.
   */
  private Run stream(Session session, Setup setup, long millis) {
    setup.directives().forEach(session::configure);
    Clock clock = session.clock();
    Keys keys = session.keys('d');
    long spanMillis = ttlMillis + Math.max(TICK_MILLIS, millis);
    var deadlines =
        new Deadlines(
            clock.millis() + ttlMillis,
            spanMillis,
            Math.toIntExact(keysPerSecond * spanMillis / 1_000));
    long others = session.keysHeld();

    do {
      writeTick(session, keys, deadlines);
    } while (clock.millis() < deadlines.firstMillis());

    long startKeys = keys.issued();
    double startCpu = session.cpuSeconds();
    long startMicros = clock.micros();
    var expiredHeld = new LongSummaryStatistics();
    do {
      writeTick(session, keys, deadlines);
      long held = session.keysHeld() - others;
      long live = Math.max(0, keys.issued() - deadlines.expiredAt(clock.millis()));
      expiredHeld.accept(Math.max(0, held - live));
    } while (keys.issued() < deadlines.count());
    double seconds = (clock.micros() - startMicros) / 1e6;

    var run =
        new Run(
            (keys.issued() - startKeys) / seconds,
            (session.cpuSeconds() - startCpu) / seconds,
            expiredHeld);
    session.delete(keys);
    return run;
  }

  /** Waits for a tick, and writes the keys that have one TTL or less to live by then. */
  private void writeTick(Session session, Keys keys, Deadlines deadlines) {
    session.clock().sleep(TICK_MILLIS);
    byte[] value = Keys.value(VALUE_BYTES);
    long first = keys.issued();
    int count = (int) (deadlines.expiredAt(session.clock().millis() + ttlMillis) - first);
    session
        .connection()
        .pipeline(
            count,
            i -> Request.of("SET", keys.next(), value, "PXAT", deadlines.millisOf(first + i)),
            reply -> reply.orThrow("SET"));
    session.progress().update(keys.issued(), deadlines.count());
  }
}
