package dev.ebb.lifecycle;

import dev.ebb.client.Client;
import dev.ebb.client.NoConnection;
import dev.ebb.commands.Commands;
import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.disk.Disk;
import dev.ebb.dispatch.ServerState;
import dev.ebb.eventloop.Engine;
import dev.ebb.net.Transport;
import dev.ebb.persistence.DataFiles;
import dev.ebb.stats.Counter;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.compression.Compressor;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/**
 * Runs some commands of every family on a server of its own, which has no socket and no file. The
 * JVM loads and links their code meanwhile, which would otherwise hold up all clients at each first
 * use.
 */
public final class WarmUp {
  /** Inline requests. None of them logs, fails or waits. */
  static final String REQUESTS =
      """
      SET s 1 EX 9
      SET s 2 XX GET
      INCRBYFLOAT s 0.5
      MGET s absent
      SETRANGE large 40000 x
      GET large
      BITCOUNT large
      EXPIRE s 10
      HSET h f 1
      HEXPIRE h 9 FIELDS 1 f
      HGETALL h
      RPUSH l a b
      BLPOP l 0
      LRANGE l 0 -1
      SADD t a b
      SINTERSTORE u t t
      ZADD z 1.2345 m
      ZUNION 2 z t WITHSCORES
      SORT z ALPHA
      GEOADD g 1 1 m
      GEOSEARCH g FROMMEMBER m BYRADIUS 1 km ASC WITHDIST
      PFADD p a
      PFCOUNT p
      XADD x MAXLEN ~ 9 * f 1
      XGROUP CREATE x g 0
      XREADGROUP GROUP g c STREAMS x >
      XRANGE x - +
      DUMP z
      SCAN 0 MATCH s*
      MULTI
      RENAME s r
      EXEC
      PUBLISH c m
      EVAL "return cjson.encode({redis.call('get', KEYS[1]), cjson.decode('[1.5]')})" 1 r
      EVAL "local s = '' for i, v in ipairs({1}) do s = s .. string.format('%d', v) end return s" 0
      INFO all
      ACL LIST
      CONFIG GET *
      CLIENT LIST
      COMMAND DOCS set
      HELLO 3
      DEL u
      """;

  private static final long CEILING_BYTES = 16 << 20;

  private WarmUp() {}

  /** Has a second core load what a server needs whatever its config, while that is being read. */
  public static CompletableFuture<?> loadAhead() {
    return CompletableFuture.runAsync(
        () -> {
          Transport.best();
          new SecureRandom().nextLong();
          MemoryCeiling.ofThisJvm();
        },
        task -> new Thread(task, "ebb-load").start());
  }

  /** The real server is running already, and needs none of this, so a failure is only logged. */
  public static void run() {
    try {
      errorsOf(REQUESTS);
    } catch (RuntimeException | OutOfMemoryError fault) {
      LoggerFactory.getLogger(WarmUp.class).warn("The warm-up failed", fault);
    }
  }

  /** Runs {@code requests}, and returns how many were answered with an error. */
  static long errorsOf(String requests) {
    try (var pool = new PagePool(CEILING_BYTES, Runnable::run)) {
      var random = new SplittableRandom();
      var server =
          new ServerState(
              Config.fromArguments(List.of("--save", "", "--removal-history", "0")),
              new Time(InstantSource.system(), System::nanoTime),
              random,
              random,
              pool,
              CEILING_BYTES,
              Commands.table(),
              new Disk(Runnable::run, () -> {}),
              (address, onConnection, onFailure) -> {},
              Compressor.Means.NONE);
      var engine = new Engine(server);
      server.users.loadAtStart();
      server.start(DataFiles.NONE, () -> {});
      engine.turn();
      Client client = server.clients.add(NoConnection.INSTANCE);
      engine.clients().received(client, Bytes.ofLatin1(requests));
      while (server.clients.scheduledCount() > 0) {
        engine.turn();
      }
      server.persistence.snapshots.rehearse();
      return server.statistics.total(Counter.TOTAL_ERROR_REPLIES);
    } catch (ConfigException | IOException e) {
      throw new IllegalStateException(e);
    }
  }
}
