package dev.ebb.lifecycle;

import dev.ebb.net.Network;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** Makes the threads of one server, and keeps track of them so that none outlives it. */
final class Workers implements AutoCloseable {
  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();
  private final boolean areDaemons;
  final ExecutorService memory = Executors.newSingleThreadExecutor(named("ebb-memory"));
  final ExecutorService disk = Executors.newCachedThreadPool(named("ebb-disk"));

  Workers(boolean areDaemons) {
    this.areDaemons = areDaemons;
  }

  ThreadFactory named(String name) {
    return task -> {
      threads.removeIf(thread -> thread.getState() == Thread.State.TERMINATED);
      Thread thread = Network.newThread(task, name);
      thread.setDaemon(areDaemons);
      threads.add(thread);
      return thread;
    };
  }

  /** Lets the pools end once they have done their tasks. */
  @Override
  public void close() {
    disk.shutdown();
    memory.shutdown();
  }

  /** Waits for threads that have been told to end. An interrupt is kept for afterwards. */
  void awaitEnd() {
    boolean interrupted = false;
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        try {
          thread.join();
        } catch (InterruptedException e) {
          interrupted = true;
        }
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
