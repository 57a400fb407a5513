package dev.ebb.lifecycle;

import dev.ebb.config.Config;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that lives one {@link DataLoop}, as other threads see it. */
final class DataThread {
  private static final Logger LOG = LoggerFactory.getLogger(DataThread.class);

  /** What the thread does between starting and serving. */
  @FunctionalInterface
  interface Step {
    void run(DataLoop loop) throws IOException;
  }

  /** Completes with false after a failure. */
  final CompletableFuture<Boolean> stoppedCleanly = new CompletableFuture<>();

  private final Workers workers;
  private final CompletableFuture<DataLoop> listening = new CompletableFuture<>();
  private final CompletableFuture<Step> lastStep = new CompletableFuture<>();
  private final CompletableFuture<DataLoop> serving = new CompletableFuture<>();

  /** Starts the thread. Once it listens, it waits for {@link #serveAfter} or {@link #abandon}. */
  DataThread(Config config, DataLoop.ServerEnvironment environment, Shards.@Nullable Member shard) {
    workers = new Workers(environment.daemon());
    workers
        .named(shard == null ? "ebb-data" : "ebb-data-" + shard.number())
        .newThread(() -> live(config, environment, shard))
        .start();
  }

  private void live(
      Config config, DataLoop.ServerEnvironment environment, Shards.@Nullable Member shard) {
    try (workers;
        DataLoop loop = new DataLoop(config, environment, workers, shard)) {
      loop.start();
      listening.complete(loop);
      lastStep.join().run(loop);
      serving.complete(loop);
      loop.run();
    } catch (IOException | RuntimeException | Error failure) {
      listening.completeExceptionally(failure);
      if (!serving.completeExceptionally(failure)) {
        report(failure);
      }
      stoppedCleanly.complete(false);
    }
    stoppedCleanly.complete(true);
  }

  private static void report(Throwable failure) {
    if (failure instanceof IOException) {
      LOG.error("The server stops: {}", failure.getMessage());
    } else {
      LOG.error("The server has failed", failure);
    }
  }

  /** Waits until it listens. Throws {@link CompletionException} if it cannot. */
  DataLoop loop() {
    return listening.join();
  }

  /** Throws {@link CompletionException} if the step fails. */
  void serveAfter(Step step) {
    lastStep.complete(step);
    serving.join();
  }

  /** Ends a thread whose server cannot start as a whole, and waits for that. */
  void abandon() {
    if (!lastStep.cancel(false)) {
      requestStop(DataLoop.Stop.IN_ANY_CASE);
    }
    awaitEnd();
  }

  /** Runs a task between two turns, and waits for it. */
  void run(Consumer<DataLoop> task) {
    call(
        loop -> {
          task.accept(loop);
          return loop;
        });
  }

  /** Like {@link #run}, for a task with a result. One may refuse its arguments. */
  <T> T call(Function<DataLoop, T> task) {
    DataLoop loop = loop();
    var done = CompletableFuture.supplyAsync(() -> task.apply(loop), loop::visit);
    try {
      CompletableFuture.anyOf(done, stoppedCleanly).get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("interrupted while the server was busy", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IllegalArgumentException refusal
          ? new IllegalArgumentException(refusal.getMessage(), refusal)
          : new IllegalStateException("the server has failed", e.getCause());
    }
    if (!done.isDone()) {
      throw new IllegalStateException("the server has stopped");
    }
    return done.join();
  }

  void requestStop(DataLoop.Stop stop) {
    if (!stoppedCleanly.isDone()) {
      loop().requestStop(stop);
    }
  }

  void awaitEnd() {
    stoppedCleanly.join();
    workers.awaitEnd();
  }
}
