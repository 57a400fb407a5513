package dev.ebb.bench.measure;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Reply;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;

/** Reads keys of skewed popularity from a full cache, and writes each that is missed. */
@Command(
    name = "cache-aside",
    description = "The hit ratio and the rate with your own values, at maxmemory.")
public final class CacheAside extends Measure {
  private static final int BATCH = 256;

  /** The exponent of Zipf's law. */
  private static final double SKEW = 0.9;

  @Option(
      names = "--values",
      paramLabel = "FILE",
      required = true,
      showDefaultValue = Visibility.NEVER,
      description = "A file with one value on each line.")
  @SuppressWarnings("NullAway.Init") // picocli sets it
  Path file;

  @Option(
      names = "--maxmemory",
      paramLabel = "MB",
      defaultValue = "64",
      converter = OptionTypes.Count.class,
      description = "The limit, in megabytes.")
  int limitMegabytes;

  @Option(names = "--policy", paramLabel = "POLICY", description = "The maxmemory-policy.")
  String policy = "allkeys-lru";

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "2000000",
      converter = OptionTypes.Count.class,
      description = "Distinct keys.")
  int keyCount;

  @Option(
      names = "--reads",
      paramLabel = "N",
      defaultValue = "3000000",
      converter = OptionTypes.Count.class,
      description = "Reads to measure, after as many that warm up.")
  int reads;

  private final SplittableRandom random = new SplittableRandom(1);
  private List<String> lines = List.of();

  @Override
  List<String> directives() {
    return List.of("maxmemory", "maxmemory-policy");
  }

  @Override
  Table measure(Session session) {
    lines = readValues();
    session.configure("maxmemory-policy", policy);
    session.configure("maxmemory", (long) limitMegabytes << 20);
    Keys keys = session.keys('k');
    while (keys.issued() < keyCount) {
      keys.issue();
    }

    double emptyBytes = session.residentBytes();
    run(session, keys, "warming up");
    double startSeconds = session.cpuSeconds();
    long hits = run(session, keys, "measuring");
    double seconds = session.cpuSeconds() - startSeconds;
    return new Table("cache-aside", "value")
        .row("hit ratio, %", Table.number(100.0 * (double) hits / reads, 1))
        .row("reads per CPU second, with their writes", Table.number(reads / seconds, 0))
        .row("keys held", Table.count(session.keysHeld()))
        .row("added resident memory, MB", Table.megabytes(session.residentBytes() - emptyBytes));
  }

  private List<String> readValues() {
    try (Stream<String> all = Files.lines(file, ISO_8859_1)) {
      List<String> values = all.filter(line -> !line.isBlank()).toList();
      if (values.isEmpty()) {
        throw new BenchException(file + " has no value");
      }
      return values;
    } catch (IOException | UncheckedIOException e) {
      throw new BenchException("cannot read " + file + ": " + e, e);
    }
  }

  /** Its number makes each value differ from the others of the same line. */
  private String valueOf(int key) {
    return "{\"id\":" + key + ",\"data\":" + lines.get(key % lines.size()) + "}";
  }

  /** Inverts the distribution's integral. */
  private int drawKey() {
    double power = 1 - SKEW;
    return (int)
            Math.pow(1 + random.nextDouble() * (Math.pow(keyCount + 1.0, power) - 1), 1 / power)
        - 1;
  }

  /** Returns the hits. */
  private long run(Session session, Keys keys, String stage) {
    session.progress().stage(stage);
    long misses = 0;
    for (int done = 0; done < reads; done += BATCH) {
      session.progress().update(done, reads);
      int[] drawn =
          IntStream.generate(this::drawKey).limit(Math.min(BATCH, reads - done)).toArray();
      List<Reply> replies = new ArrayList<>();
      session
          .connection()
          .pipeline(drawn.length, i -> Request.of("GET", keys.name(drawn[i])), replies::add);

      int[] missed =
          IntStream.range(0, drawn.length)
              .filter(i -> isMiss(replies.get(i), drawn[i]))
              .map(i -> drawn[i])
              .toArray();
      session
          .connection()
          .pipeline(
              missed.length,
              i -> Request.of("SET", keys.name(missed[i]), valueOf(missed[i]).getBytes(ISO_8859_1)),
              reply -> reply.orThrow("SET"));
      misses += missed.length;
    }
    return reads - misses;
  }

  private boolean isMiss(Reply reply, int key) {
    if (!reply.orThrow("GET").isNil() && !reply.text().equals(valueOf(key))) {
      throw new BenchException("a value came back changed");
    }
    return reply.isNil();
  }
}
