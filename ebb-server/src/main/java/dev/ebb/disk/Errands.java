package dev.ebb.disk;

import java.util.ArrayDeque;
import java.util.Queue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Jobs that take turns on one lane, in the order in which they were added. */
public final class Errands {
  private static final Logger LOG = LoggerFactory.getLogger(Errands.class);

  private record Errand(Lane.Job job, Lane.Sequel sequel) {}

  private final Lane lane;
  private final Queue<Errand> waiting = new ArrayDeque<>();

  public Errands(Disk disk) {
    lane = disk.newLane();
  }

  public void add(Lane.Job job, Lane.Sequel sequel) {
    waiting.add(new Errand(job, sequel));
  }

  /** Adds a job that clears a temporary file away, and on which nothing depends. */
  public void tidy(Lane.Job job) {
    add(
        job,
        failure -> {
          if (failure != null) {
            LOG.warn("A temporary file could not be deleted: {}", failure.toString());
          }
        });
  }

  /**
   * Runs the sequel of a job that has ended, and starts the next. Returns whether it started one.
   */
  public boolean advance() {
    boolean starts = lane.isIdle() && !waiting.isEmpty();
    if (starts) {
      Errand next = waiting.remove();
      lane.start(next.job(), next.sequel());
    }
    return starts;
  }

  /** Blocks until all jobs have run. */
  public void finish() {
    do {
      lane.await();
    } while (advance());
  }
}
