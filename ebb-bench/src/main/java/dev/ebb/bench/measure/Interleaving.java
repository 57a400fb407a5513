package dev.ebb.bench.measure;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.report.Table;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;

/**
 * Runs one measure on several servers, which take turns run by run, so that a change in the
 * machine's speed reaches them alike. Each has a thread, and only one of those works at a time.
 */
final class Interleaving {
  private final Lock turn = new ReentrantLock(true);

  /** Each task is given what it has to call wherever it can let the others have a turn. */
  Map<String, Table> run(Map<String, Function<Runnable, Table>> tasks) {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      Map<String, Future<Table>> running = new LinkedHashMap<>();
      tasks.forEach((name, task) -> running.put(name, threads.submit(() -> inTurn(task))));
      Map<String, Table> tables = new LinkedHashMap<>();
      for (Map.Entry<String, Future<Table>> each : running.entrySet()) {
        tables.put(each.getKey(), each.getValue().get());
      }
      return tables;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BenchException("interrupted", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    } finally {
      threads.shutdownNow();
    }
  }

  private Table inTurn(Function<Runnable, Table> task) {
    turn.lock();
    try {
      return task.apply(this::pass);
    } finally {
      turn.unlock();
    }
  }

  /** The lock is fair, so this thread goes to the back of the queue. */
  @SuppressWarnings("LockNotBeforeTry") // It is held before and after.
  private void pass() {
    turn.unlock();
    turn.lock();
  }
}
