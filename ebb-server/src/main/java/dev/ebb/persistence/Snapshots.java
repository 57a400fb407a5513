package dev.ebb.persistence;

import dev.ebb.config.Config;
import dev.ebb.config.PersistenceDirectives;
import dev.ebb.disk.Disk;
import dev.ebb.disk.FileErrors;
import dev.ebb.disk.IoWorker;
import dev.ebb.rdb.RdbWriter;
import dev.ebb.store.Store;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.time.Time;
import dev.ebb.version.Version;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes the snapshots that are ordered, one at a time and in turn. */
public final class Snapshots {
  private static final Logger LOG = LoggerFactory.getLogger(Snapshots.class);

  /** The figures of the snapshot that is being written. */
  public record Progress(long savedKeys, long totalKeys, long heldBytes, long peakBytes) {}

  /**
   * What a snapshot costs in memory.
   *
   * @param writableBytes what the disk could take now
   * @param addedBytes what it holds beyond the room that deleted keys have left
   * @param dataBytes the size of the data when it began
   */
  record Burden(long writableBytes, long addedBytes, long dataBytes) {
    static final Burden NONE = new Burden(0, 0, 0);
  }

  private record Run(
      SnapshotOrder order,
      SnapshotEncoder encoder,
      SnapshotFile file,
      long dataBytes,
      boolean isAofBase) {}

  private final Config config;
  private final Time time;
  private final Store store;
  private final Chunks buffers;
  private final Disk disk;
  private final BooleanSupplier mayBegin;
  private final IoWorker worker;
  private final Extras extras;
  private final Queue<SnapshotOrder> waiting = new ArrayDeque<>();
  private final Queue<SnapshotFile> abandoned = new ArrayDeque<>();
  private @Nullable Run running;
  private @Nullable String refusal;
  private long peakBytes;
  private long lastSavePeakBytes;
  private long lastRewritePeakBytes;

  Snapshots(
      Config config,
      Time time,
      Store store,
      Chunks buffers,
      Disk disk,
      Extras extras,
      BooleanSupplier mayBegin) {
    this.extras = extras;
    this.mayBegin = mayBegin;
    this.config = config;
    this.time = time;
    this.store = store;
    this.buffers = buffers;
    this.disk = disk;
    this.worker = disk.newWorker();
    store.budget().mayGiveUpSnapshot(() -> running != null && running.encoder().giveUp());
  }

  /** The snapshot begins at the end of this turn, or when those before it have ended. */
  public void order(SnapshotOrder order) {
    waiting.add(order);
  }

  /** Drops an order, begun or not, and tells it nothing. */
  public void cancel(SnapshotOrder order) {
    waiting.remove(order);
    if (running != null && running.order() == order) {
      abandon(running);
    }
  }

  /** Fails the running snapshot and all later ones. */
  void refuseAll(String cause) {
    refusal = cause;
    if (running != null) {
      fail(running, cause);
    }
  }

  public boolean isBusy() {
    return running != null || !waiting.isEmpty();
  }

  /** Whether a snapshot could begin, and has not. */
  public boolean isDue() {
    return running == null && !waiting.isEmpty() && mayBegin.getAsBoolean();
  }

  public Progress progress() {
    return running == null
        ? new Progress(0, 0, 0, 0)
        : new Progress(
            running.encoder().savedKeys(),
            running.encoder().totalKeys(),
            buffers.meter().bytes(),
            peakBytes);
  }

  /** The most memory that the last save, or the last rewrite, held. */
  public long lastPeakBytes(boolean ofRewrite) {
    return ofRewrite ? lastRewritePeakBytes : lastSavePeakBytes;
  }

  Burden burden() {
    if (running == null) {
      return Burden.NONE;
    }
    SnapshotEncoder encoder = running.encoder();
    long deletedBytes = Math.max(0, running.dataBytes() - store.usedBytes());
    long addedBytes =
        Math.min(
            encoder.retainedBytes(),
            Math.max(0, buffers.meter().bytes() - deletedBytes) + encoder.heapBytes());
    return new Burden(
        Math.min(encoder.writableBytes(), addedBytes), addedBytes, running.dataBytes());
  }

  /** Begins the next snapshot at this moment, unless one is running. Never inside a transaction. */
  public void beginNext() {
    while (isDue()) {
      SnapshotOrder order = waiting.remove();
      try {
        SnapshotOrder.Target target = order.begin();
        if (refusal != null) {
          throw new IOException(refusal);
        }
        running =
            new Run(
                order,
                new SnapshotEncoder(
                    store.keyspace(), buffers, config, writer -> writePreface(writer, target)),
                new SnapshotFile(disk, target, config.get(PersistenceDirectives.RDBCHECKSUM)),
                store.usedBytes(),
                target.isAofBase());
        peakBytes = 0;
      } catch (IOException e) {
        order.failed(FileErrors.reason(e));
      }
    }
  }

  /** Encodes the start of a snapshot and drops it, for the JVM to load that code. */
  public void rehearse() {
    try (var encoder = new SnapshotEncoder(store.keyspace(), buffers, config, extras::writeTo)) {
      boolean hasMore = true;
      while (hasMore) {
        hasMore = encoder.step();
      }
    }
  }

  private void writePreface(RdbWriter writer, SnapshotOrder.Target target) {
    writer.aux("redis-ver", Version.REDIS);
    writer.aux("ebb-ver", Version.ebb());
    writer.aux("redis-bits", "64");
    writer.aux("ctime", Long.toString(time.nowMillis() / 1000));
    writer.aux("used-mem", Long.toString(store.usedBytes()));
    writer.aux("aof-base", target.isAofBase() ? "1" : "0");
    extras.writeTo(writer);
  }

  /**
   * Does some tens of microseconds of work. Returns false if there is none, or the disk is awaited.
   */
  boolean step() {
    peakBytes = Math.max(peakBytes, buffers.meter().bytes());
    boolean fed = worker.isIdle() && feedDisk();
    beginNext();
    Run run = running;
    if (run != null && run.encoder().hasFailed()) {
      abandon(run);
      run.order().starved("there is not enough memory to keep the data as it was");
      return true;
    }
    return (run != null && run.encoder().step()) || fed;
  }

  private boolean feedDisk() {
    if (!abandoned.isEmpty()) {
      worker.start(abandoned.remove()::abandon, Snapshots::warnOfLeftover);
      return true;
    }
    Run run = running;
    if (run == null || run.encoder().hasFailed()) {
      return false;
    }
    if (run.encoder().isSpent()) {
      int version = run.encoder().neededVersion();
      start(run, () -> run.file().complete(version), () -> succeed(run));
      return true;
    }
    ByteBuffer piece = run.encoder().takePiece(worker);
    boolean hasPiece = piece.hasRemaining();
    if (hasPiece) {
      start(run, () -> run.file().append(piece), () -> {});
    }
    return hasPiece;
  }

  @SuppressWarnings("ReferenceEquality") // The run may have been cancelled while its job ran.
  private void start(Run run, IoWorker.Job job, Runnable onSuccess) {
    worker.start(
        job,
        failure -> {
          if (running == run && failure == null) {
            onSuccess.run();
          } else if (running == run && failure != null) {
            fail(run, FileErrors.reason(failure));
          }
        });
  }

  private void succeed(Run run) {
    if (run.isAofBase()) {
      lastRewritePeakBytes = peakBytes;
    } else {
      lastSavePeakBytes = peakBytes;
    }
    running = null;
    run.encoder().close();
    run.order().succeeded(run.file().size());
  }

  private void fail(Run run, String cause) {
    abandon(run);
    run.order().failed(cause);
  }

  private void abandon(Run run) {
    running = null;
    run.encoder().close();
    abandoned.add(run.file());
  }

  private static void warnOfLeftover(@Nullable IOException failure) {
    if (failure != null) {
      LOG.warn("An unfinished snapshot could not be deleted: {}", FileErrors.reason(failure));
    }
  }

  /** Blocks until the disk has done what it was given. Returns false if that was nothing. */
  boolean awaitDisk() {
    return worker.await();
  }

  /** Drops every order, and deletes what they have written. */
  void close() {
    waiting.clear();
    if (running != null) {
      abandon(running);
    }
    do {
      worker.await();
    } while (feedDisk());
  }
}
