package dev.ebb.disk;

import java.util.ArrayDeque;
import java.util.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Jobs that take turns on one worker, in the order in which they were added. */
public final class IoQueue {
  private static final Logger LOG = LoggerFactory.getLogger(IoQueue.class);

  private record Task(IoWorker.Job job, IoWorker.Callback callback) {}

  private final IoWorker worker;
  private final Queue<Task> waiting = new ArrayDeque<>();

  public IoQueue(Disk disk) {
    worker = disk.newWorker();
  }

  public void add(IoWorker.Job job, IoWorker.Callback callback) {
    waiting.add(new Task(job, callback));
  }

  /** Adds a job that clears a temporary file away, and on which nothing depends. */
  public void tidy(IoWorker.Job job) {
    add(
        job,
        failure -> {
          if (failure != null) {
            LOG.warn("A temporary file could not be deleted: {}", failure.toString());
          }
        });
  }

  /**
   * Runs the callback of a job that has ended, and starts the next. Returns whether it started one.
   */
  public boolean advance() {
    boolean starts = worker.isIdle() && !waiting.isEmpty();
    if (starts) {
      Task next = waiting.remove();
      worker.start(next.job(), next.callback());
    }
    return starts;
  }

  /** Blocks until all jobs have run. */
  public void finish() {
    do {
      worker.await();
    } while (advance());
  }
}
