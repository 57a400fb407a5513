package dev.ebb.replication;

import dev.ebb.client.ClientPause;
import dev.ebb.client.Clients;
import dev.ebb.client.Dialer;
import dev.ebb.client.Output;
import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.config.ReplicationDirectives;
import dev.ebb.disk.TemporaryFiles;
import dev.ebb.effect.EffectLog;
import dev.ebb.persistence.Persistence;
import dev.ebb.pubsub.ExpiryPacer;
import dev.ebb.stats.Statistics;
import dev.ebb.store.Store;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.time.Time;
import java.nio.file.Path;
import java.util.random.RandomGenerator;

/** The parts of the server that replication works with. */
public record Surroundings(
    Config config,
    Time time,
    RandomGenerator random,
    Store store,
    Chunks buffers,
    Clients clients,
    Output output,
    ClientPause pause,
    ExpiryPacer pacer,
    Statistics statistics,
    EffectLog effects,
    Persistence persistence,
    Dialer dialer,
    Host host) {

  Path newTemporaryFile() {
    return config.get(Directives.DIR).resolve(TemporaryFiles.nameForSync(random));
  }

  long secondsSince(long runningMillis) {
    return (time.runningMillis() - runningMillis) / 1000;
  }

  boolean hasTimedOut(long lastSignMillis) {
    return secondsSince(lastSignMillis) > config.get(ReplicationDirectives.REPL_TIMEOUT);
  }
}
