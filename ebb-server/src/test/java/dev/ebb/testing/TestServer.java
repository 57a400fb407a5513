package dev.ebb.testing;

import dev.ebb.command.CommandTable;
import dev.ebb.command.ServerState;
import dev.ebb.commands.Commands;
import dev.ebb.config.Config;
import dev.ebb.config.ConfigException;
import dev.ebb.disk.Disk;
import dev.ebb.engine.Engine;
import dev.ebb.persistence.DataFiles;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.time.Time;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** A whole server on the test's thread, with a manual clock, a fixed seed and no sockets. */
public final class TestServer implements AutoCloseable {
  private static final long CEILING_BYTES = 512 << 20;
  private static final long HEAP_BYTES = 64 << 20;

  private final ManualClock clock;
  private final PagePool pool;
  private final ServerState state;
  private final Engine engine;
  private int lastPort = 50_000;

  /** Takes the flags of the command line, such as {@code "--maxmemory", "1mb"}. */
  public TestServer(String... flags) {
    this(CEILING_BYTES, Commands.table(), flags);
  }

  public TestServer(long ceilingBytes, CommandTable commands, String... flags) {
    this(ceilingBytes, commands, new ManualClock(), new Disk(Runnable::run, () -> {}), flags);
  }

  /** Only a server whose flags name a {@code --dir} loads files, or saves unasked. */
  public TestServer(ManualClock clock, Disk disk, String... flags) {
    this(CEILING_BYTES, Commands.table(), clock, disk, flags);
  }

  private TestServer(
      long ceilingBytes, CommandTable commands, ManualClock clock, Disk disk, String... flags) {
    this.clock = clock;
    boolean hasFiles = List.of(flags).contains("--dir");
    Config config = configOf(flags, hasFiles);
    pool = new PagePool(ceilingBytes, Runnable::run);
    Time time = new Time(clock, clock::nanos);
    state =
        new ServerState(config, time, new SplittableRandom(1), pool, HEAP_BYTES, commands, disk);
    engine = new Engine(state);
    try {
      state.persistence.load(
          hasFiles ? state.persistence.findDataFiles() : DataFiles.NONE,
          failure -> {
            if (failure != null) {
              throw new UncheckedIOException(failure);
            }
          });
      advance(Duration.ZERO);
    } catch (IOException | UncheckedIOException e) {
      close();
      throw e instanceof IOException checked
          ? new UncheckedIOException(checked)
          : (UncheckedIOException) e;
    }
  }

  private static Config configOf(String[] flags, boolean hasFiles) {
    try {
      Config config = Config.fromArguments(List.of(flags));
      if (!hasFiles) {
        config.set(List.of(Map.entry("save", "")), true);
      }
      return config;
    } catch (ConfigException e) {
      throw new IllegalArgumentException(e);
    }
  }

  public ManualClock clock() {
    return clock;
  }

  public ServerState state() {
    return state;
  }

  public Engine engine() {
    return engine;
  }

  public TestClient connect() {
    return connectFrom("127.0.0.1");
  }

  /** The host is only a label: nothing is connected. */
  public TestClient connectFrom(String host) {
    TestClient client = new TestClient(this, host, ++lastPort);
    serveClients();
    return client;
  }

  /** Takes turns until no client waits to be served. */
  public void serveClients() {
    do {
      engine.turn();
    } while (state.clients.scheduledCount() > 0);
  }

  /** Moves the clock, and takes turns until the server would sleep. */
  public void advance(Duration duration) {
    clock.advance(duration);
    long sleepNanos;
    do {
      sleepNanos = engine.turn();
    } while (sleepNanos == 0 && !state.isShuttingDown());
  }

  @Override
  public void close() {
    state.persistence.close();
    pool.close();
  }
}
