package dev.ebb.bench.measure;

import dev.ebb.bench.client.Request;
import dev.ebb.bench.load.Workload;
import dev.ebb.bench.measure.Rounds.Case;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs the two scripts that caches see most: a lock's release, and a rate limiter. */
@Command(
    name = "scripts",
    description = "Lua scripts per second of the server's CPU and of the wall clock.")
public final class Scripts extends Rates {
  private static final String RELEASE =
      """
      if redis.call('GET', KEYS[1]) == ARGV[1] then
        return redis.call('DEL', KEYS[1])
      end
      return 0
      """;

  private static final String LIMIT =
      """
      local time = redis.call('TIME')
      local now = time[1] * 1000 + math.floor(time[2] / 1000)
      local window = tonumber(ARGV[1])
      redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now - window)
      if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[2]) then
        return 0
      end
      redis.call('ZADD', KEYS[1], now, time[1] .. ':' .. time[2])
      redis.call('PEXPIRE', KEYS[1], window)
      return 1
      """;

  private static final int LEASE_MILLIS = 600_000;
  private static final int WINDOW_MILLIS = 1_000;

  /** Never reached, so that every request does all the work and has the same reply. */
  private static final int REQUESTS_PER_WINDOW = 1_000_000_000;

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "10000",
      converter = OptionTypes.Count.class,
      description = "Locks that others hold, and users that are limited.")
  int keyCount;

  @Override
  Table measure(Session session) {
    String release = session.connection().call("SCRIPT", "LOAD", RELEASE).text();
    String limit = session.connection().call("SCRIPT", "LOAD", LIMIT).text();
    String token = "t".repeat(VALUE_BYTES);
    Keys held = loadLongLived(session, keyCount);
    Keys locks = session.keys('l');
    Keys users = session.keys('u');
    while (users.issued() < keyCount) {
      users.issue();
    }

    List<Case> cases =
        casesOf(
            connect(session),
            Workload.onNewKeys(
                "lock, taken and released",
                locks,
                "+OK\r\n:1\r\n",
                Request.of("SET", locks.name(0), token, "NX", "PX", LEASE_MILLIS),
                Request.of("EVALSHA", release, 1, locks.name(0), token)),
            Workload.onIssuedKeys(
                "release of another's lock",
                held,
                ":0\r\n",
                Request.of("EVALSHA", release, 1, held.name(0), token)),
            Workload.onIssuedKeys(
                "sliding window",
                users,
                ":1\r\n",
                Request.of(
                    "EVALSHA", limit, 1, users.name(0), WINDOW_MILLIS, REQUESTS_PER_WINDOW)));
    Rounds.takeTurns(session, rounds, cases);
    return tableOf("scripts", cases);
  }
}
