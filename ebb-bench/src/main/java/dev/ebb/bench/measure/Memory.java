package dev.ebb.bench.measure;

import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Session;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Divides the memory of the whole process by the number of keys. */
@Command(
    name = "memory",
    description = "Bytes per key, for 16-byte keys with 32-byte values and a TTL.")
public final class Memory extends Measure {
  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "10000000",
      converter = OptionTypes.Count.class,
      description = "Keys to load.")
  int keyCount;

  @Option(
      names = "--settle",
      paramLabel = "SECONDS",
      defaultValue = "2",
      converter = OptionTypes.Seconds.class,
      description = "Pause before memory is read.")
  long settleMillis;

  @Override
  Table measure(Session session) {
    double emptyBytes = session.residentBytes();
    loadLongLived(session, keyCount);
    session.clock().sleep(settleMillis);
    long held = requireKept(session, keyCount, "--keys");
    double residentBytes = session.residentBytes();
    return new Table("memory", "value")
        .row("keys", Table.count(held))
        .row("resident when empty, MB", Table.megabytes(emptyBytes))
        .row("resident when loaded, MB", Table.megabytes(residentBytes))
        .row("resident bytes per key", Table.number(residentBytes / held, 1))
        .row("used_memory bytes per key", Table.number(session.usedBytes() / held, 1));
  }
}
