package dev.ebb.bench.measure;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.ClosedLoop;
import dev.ebb.bench.load.PacedReads;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.measure.Rounds.Run;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Clock;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Four short measures of lists, sets, hashes and sorted sets, one after the other. */
@Command(
    name = "collections",
    description = "Speed, memory and expiry of lists, sets, hashes and sorted sets.")
public final class CollectionTypes extends Measure {
  private static final int CONNECTIONS = 50;
  private static final int PIPELINE = 32;
  private static final int ROUNDS = 3;
  private static final int MEMBERS_PER_REQUEST = 1_000;
  private static final int SHORT_TTL_MILLIS = 200;
  private static final int FIELDS_PER_MILLI = 5;
  private static final int MAX_WARM_UP_READS = 50_000;

  /** The time allowed for loading the due fields: this much, and a millisecond for every 50. */
  private static final long LEAD_MILLIS = 1_000;

  @Option(
      names = "--hashes",
      paramLabel = "N",
      defaultValue = "3000000",
      converter = OptionTypes.Count.class,
      description = "Small hashes whose memory is measured.")
  int hashCount;

  @Option(
      names = "--settle",
      paramLabel = "SECONDS",
      defaultValue = "2",
      converter = OptionTypes.Seconds.class,
      description = "Pause before memory is read, and after those hashes are deleted.")
  long settleMillis;

  @Option(
      names = "--fields",
      paramLabel = "N",
      defaultValue = "10000",
      converter = OptionTypes.Count.class,
      description = "Hash fields that fall due.")
  int fieldCount;

  @Option(
      names = "--wait",
      paramLabel = "SECONDS",
      defaultValue = "10",
      converter = OptionTypes.Seconds.class,
      description = "How long to wait for events after the last field's deadline.")
  long waitMillis;

  @Option(
      names = "--large-set",
      paramLabel = "N",
      defaultValue = "3000000",
      converter = OptionTypes.Count.class,
      description = "Members of the set that expires.")
  int largeSetSize;

  @Option(
      names = "--window",
      paramLabel = "SECONDS",
      defaultValue = "3",
      converter = OptionTypes.Seconds.class,
      description = "How long to read after that set's deadline.")
  long windowMillis;

  @Option(
      names = "--members",
      paramLabel = "N",
      defaultValue = "100000",
      converter = OptionTypes.Count.class,
      description = "Members that SADD, HSET and ZADD draw from.")
  int memberCount;

  @Option(
      names = "--requests",
      paramLabel = "N",
      defaultValue = "1000000",
      converter = OptionTypes.Count.class,
      description = "Requests in each timed run.")
  int requestCount;

  @Override
  List<String> directives() {
    return List.of(EVENTS);
  }

  @Override
  Table measure(Session session) {
    session.configure(EVENTS, "");
    var table = new Table("collections", "value");
    // Memory comes first, while the allocator keeps nothing from other work.
    measureSmallHashes(session, table);
    measureSpeed(session, table);
    measureLargeSet(session, table);
    measureFieldLag(session, table);
    return table;
  }

  private void measureSmallHashes(Session session, Table table) {
    Keys keys = session.keys('h');
    byte[] token = Keys.value(VALUE_BYTES);
    session.load(
        "loading " + Table.count(hashCount) + " small hashes",
        2 * hashCount,
        i ->
            i % 2 == 0
                ? loginSession(keys.next(), token)
                : Request.of("EXPIRE", keys.name(i / 2), DAY_SECONDS));
    session.clock().sleep(settleMillis);
    long held = requireKept(session, hashCount, "--hashes");
    table
        .row("small hashes", Table.count(held))
        .row("resident bytes per small hash", Table.number(session.residentBytes() / held, 1));
    session.progress().stage("deleting the small hashes");
    session.delete(keys);
    session.clock().sleep(settleMillis);
  }

  private static byte[] loginSession(byte[] key, byte[] token) {
    return Request.of(
        "HSET", key, "user", 123_456, "login", 1_800_000_000, "ip", "192.0.2.1", "csrf", token);
  }

  private void measureSpeed(Session session, Table table) {
    Keys keys = session.keys('c');
    Keys members = session.keys('m');
    byte[] value = Keys.value(VALUE_BYTES);
    byte[] list = keys.next();
    byte[] set = keys.next();
    byte[] hash = keys.next();
    byte[] sortedSet = keys.next();
    session.load("filling a set", memberCount, i -> Request.of("SADD", set, members.next()));
    session.load(
        "filling a hash", memberCount, i -> Request.of("HSET", hash, members.name(i), value));
    session.load(
        "filling a sorted set",
        memberCount,
        i -> Request.of("ZADD", sortedSet, i, members.name(i)));

    List<Connection> connections = Stream.generate(session::connect).limit(CONNECTIONS).toList();
    List<Case> cases = new ArrayList<>();
    for (Workload workload :
        List.of(
            Workload.push(list, value),
            Workload.pop(list, value),
            Workload.addToSet(set, members),
            Workload.setField(hash, members, value),
            Workload.rescore(sortedSet, members))) {
      cases.add(
          new Case(
              workload.name(),
              () -> ClosedLoop.runRequests(connections, workload, PIPELINE, requestCount)));
    }
    Rounds.takeTurns(session, ROUNDS, cases);
    for (Case each : cases) {
      table.row(each.label() + ", ops per CPU second", each.median(Run::perCpuSecond));
    }
    session.delete(keys);
  }

  private void measureLargeSet(Session session, Table table) {
    Clock clock = session.clock();
    IntConsumer reads = probe(session);
    byte[] key = session.keys('s').next();
    session.load(
        "filling a set of " + Table.count(largeSetSize) + " members",
        (largeSetSize + MEMBERS_PER_REQUEST - 1) / MEMBERS_PER_REQUEST,
        i -> addMembers(key, i * MEMBERS_PER_REQUEST));
    long size = session.connection().call("SCARD", key).number();

    session.progress().stage("reading while the set expires");
    for (int i = 0; i < Math.min(largeSetSize, MAX_WARM_UP_READS); i++) {
      reads.accept(1);
    }
    long start = clock.millis();
    session.connection().call("PEXPIREAT", key, start + SHORT_TTL_MILLIS);
    var paced = new PacedReads(clock, clock.micros(), reads);
    paced.runUntil((start + SHORT_TTL_MILLIS + windowMillis) * 1_000);
    table
        .row("members of the large set", Table.count(size))
        .row("longest read as it expires, ms", Table.millis(paced.waitMicros().getMaxValue()))
        .row("large set reclaimed", session.keysHeld() == 1 ? "yes" : "no");
    session.delete(session.keys('s'));
  }

  private byte[] addMembers(byte[] key, int first) {
    var words = new ArrayList<Object>(List.of("SADD", key));
    for (int i = first; i < Math.min(largeSetSize, first + MEMBERS_PER_REQUEST); i++) {
      words.add("m" + i);
    }
    return Request.of(words.toArray());
  }

  private void measureFieldLag(Session session, Table table) {
    Clock clock = session.clock();
    session.configure(EVENTS, "Eh");
    Connection subscriber = session.connect();
    subscriber.call("SUBSCRIBE", "__keyevent@0__:hexpired");
    expireFields(session, subscriber, session.keys('w'), "warming up");
    Lateness lateness =
        expireFields(session, subscriber, session.keys('d'), "waiting for hexpired events");
    table
        .row("field lag p50, ms", lateness.percentile(50, clock.micros()))
        .row("field lag p99, ms", lateness.percentile(99, clock.micros()))
        .row("fields left without an event", Table.count(fieldCount - lateness.events()));
  }

  private Lateness expireFields(Session session, Connection subscriber, Keys keys, String stage) {
    session.load(
        "loading " + Table.count(fieldCount) + " hashes",
        fieldCount,
        i -> Request.of("HSET", keys.next(), "kept", 1, "due", 1));
    var deadlines =
        new Deadlines(
            session.clock().millis() + LEAD_MILLIS + fieldCount / 50,
            Math.max(1, fieldCount / FIELDS_PER_MILLI),
            fieldCount);
    session.load(
        "giving a field of each a deadline",
        fieldCount,
        i -> Request.of("HPEXPIREAT", keys.name(i), deadlines.millisOf(i), "FIELDS", 1, "due"));
    if (session.clock().millis() >= deadlines.firstMillis()) {
      throw new BenchException("loading ran past the first deadline; try fewer --fields");
    }
    session.progress().stage(stage);
    return Lateness.listen(session, subscriber, keys, deadlines, waitMillis);
  }
}
