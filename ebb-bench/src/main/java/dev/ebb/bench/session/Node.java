package dev.ebb.bench.session;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Endpoint;
import dev.ebb.bench.client.Info;
import dev.ebb.bench.client.Reply;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A server's process that a measure has started on loopback, and is free to kill. */
public final class Node implements AutoCloseable {
  private static final long POLL_NANOS = 10_000_000;
  private static final long GIVE_UP_NANOS = 180_000_000_000L;

  private final List<String> command;
  private final Endpoint endpoint;
  private final Path log;
  private @Nullable Process process;
  private long startMicros;

  Node(List<String> command, Endpoint endpoint, Path log) {
    this.command = command;
    this.endpoint = endpoint;
    this.log = log;
  }

  /** Starts it, or starts it again on its files, and returns when it answers. */
  public void start() {
    long startNanos = System.nanoTime();
    try {
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      throw new BenchException("cannot run the --start command: " + e.getMessage(), e);
    }
    await("answer", () -> info("persistence").number("loading") == 0);
    startMicros = (System.nanoTime() - startNanos) / 1_000;
  }

  /** How long the last {@link #start} took. */
  public long startMicros() {
    return startMicros;
  }

  /** {@code what} completes "the server did not". */
  public void await(String what, BooleanSupplier condition) {
    long startNanos = System.nanoTime();
    while (!holds(condition)) {
      BenchException.throwIfInterrupted();
      if (process != null && !process.isAlive()) {
        throw new BenchException(
            "the --start command ended with status "
                + process.exitValue()
                + ": "
                + lastLineOf(log));
      }
      if (System.nanoTime() - startNanos > GIVE_UP_NANOS) {
        throw new BenchException(endpoint + " did not " + what + " within three minutes");
      }
      LockSupport.parkNanos(POLL_NANOS);
    }
  }

  private static boolean holds(BooleanSupplier condition) {
    try {
      return condition.getAsBoolean();
    } catch (BenchException refusedOrLoading) {
      return false;
    }
  }

  /** What a program said last, which is where it explains a failure. */
  public static String lastLineOf(Path log) {
    try (Stream<String> lines = Files.lines(log, StandardCharsets.ISO_8859_1)) {
      return lines.filter(line -> !line.isBlank()).reduce("", (earlier, later) -> later);
    } catch (IOException e) {
      throw new BenchException("cannot read " + log, e);
    }
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /** Runs one command on a new connection. */
  public Reply call(Object... words) {
    try (Connection connection = Connection.open(endpoint)) {
      return connection.call(words);
    }
  }

  public Info info(String section) {
    return Info.parse(call("INFO", section).text());
  }

  public String id() {
    return call("CLUSTER", "MYID").text();
  }

  /** Sends {@code kill -9} to the shell and all below it, and waits until the port is free. */
  @Override
  public void close() {
    if (process == null) {
      return;
    }
    List<ProcessHandle> below = process.descendants().toList();
    below.forEach(ProcessHandle::destroyForcibly);
    if (below.isEmpty()) {
      process.destroyForcibly();
    }
    // The shell ends when its server has.
    process.onExit().completeOnTimeout(process, 1, TimeUnit.MINUTES).join().destroyForcibly();
    process = null;
  }
}
