package dev.ebb.bench.measure;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Clock;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Times the {@code expired} events of a few keys that fall due among many that do not. */
@Command(
    name = "lag",
    description = "How late the expired events of keys that nobody reads arrive.")
public final class Lag extends Measure {
  private static final int WARM_UP_KEYS = 50_000;
  private static final int WARM_UP_TTL_MILLIS = 200;

  /** The time allowed for loading the due keys: this much, and a millisecond for every 100. */
  private static final long LEAD_MILLIS = 2_000;

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "50000",
      converter = OptionTypes.Count.class,
      description = "Keys that fall due.")
  int keyCount;

  @Option(
      names = "--background",
      paramLabel = "N",
      defaultValue = "1000000",
      converter = OptionTypes.Count.class,
      description = "Keys that live a day.")
  int backgroundCount;

  @Option(
      names = "--spread",
      paramLabel = "SECONDS",
      defaultValue = "5",
      converter = OptionTypes.Seconds.class,
      description = "Time from the first deadline to the last.")
  long spreadMillis;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      defaultValue = "10",
      converter = OptionTypes.Seconds.class,
      description = "How long to wait for events after the last deadline.")
  long waitMillis;

  @Override
  List<String> directives() {
    return List.of(EVENTS);
  }

  @Override
  Table measure(Session session) {
    Clock clock = session.clock();
    session.configure(EVENTS, "Ex");
    Connection subscriber = session.connect();
    subscriber.call("SUBSCRIBE", "__keyevent@0__:expired");

    Keys warmUp = session.keys('w');
    var soon =
        new Deadlines(
            clock.millis() + WARM_UP_TTL_MILLIS,
            WARM_UP_TTL_MILLIS,
            Math.min(keyCount, WARM_UP_KEYS));
    // A relative TTL, because a key written after its deadline would raise no event.
    byte[] value = Keys.value(VALUE_BYTES);
    session.load(
        "warming up",
        soon.count(),
        i -> Request.of("SET", warmUp.next(), value, "PX", WARM_UP_TTL_MILLIS));
    Lateness.listen(session, subscriber, warmUp, soon, waitMillis);
    session.delete(warmUp);

    loadLongLived(session, backgroundCount);
    Keys due = session.keys('d');
    var deadlines =
        new Deadlines(clock.millis() + LEAD_MILLIS + keyCount / 100, spreadMillis, keyCount);
    session.load(
        "loading " + Table.count(keyCount) + " keys that fall due",
        keyCount,
        i -> Request.of("SET", due.next(), value, "PXAT", deadlines.millisOf(i)));
    if (clock.millis() >= deadlines.firstMillis()) {
      throw new BenchException("loading ran past the first deadline; try fewer --keys");
    }
    session.progress().stage("waiting for expired events");
    return Lateness.listen(session, subscriber, due, deadlines, waitMillis)
        .summarize(clock.micros());
  }
}
