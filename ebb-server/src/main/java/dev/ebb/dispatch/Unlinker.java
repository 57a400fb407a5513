package dev.ebb.dispatch;

import dev.ebb.change.Change;
import dev.ebb.change.ChangeSet;
import dev.ebb.change.KeyEvent;
import dev.ebb.client.Client;
import dev.ebb.insight.Removal.Reason;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.keyspace.Entry;
import dev.ebb.store.keyspace.Purge;
import dev.ebb.store.memory.MemoryExhaustedException;
import dev.ebb.store.time.BackgroundJob;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Works on the walks of EBB.UNLINK in slices, by turns. Each removal is logged as a DEL. */
public final class Unlinker implements BackgroundJob {
  private static final int MAX_JOBS = 64;

  /** One call's work. It goes on if its client leaves. */
  private static final class Job {
    final Purge purge;
    final Client client;
    final String command;
    @Nullable String failure;
    boolean isOver;
    long lastBatch;

    Job(Purge purge, Client client, String command) {
      this.purge = purge;
      this.client = client;
      this.command = command;
    }
  }

  private final ServerState server;
  private final Deque<Job> jobs = new ArrayDeque<>();

  Unlinker(ServerState server) {
    this.server = server;
  }

  /** Starts on the caller's database, and blocks the caller until its answer is known. */
  public void start(Call call, Predicate<Bytes> matches) {
    if (jobs.size() == MAX_JOBS) {
      throw Errors.of("at most " + MAX_JOBS + " calls of this command can run at once");
    }
    Purge purge = new Purge(call.keyspace(), call.database(), matches);
    Job job = new Job(purge, call.client(), call.command().name());
    jobs.add(job);
    server.blockedClients.awaitServer(
        call.client(),
        () -> job.isOver && server.gate.isReleased(job.lastBatch),
        reply -> answer(job, reply));
  }

  private static void answer(Job job, ReplyWriter reply) {
    if (job.failure == null) {
      reply.integer(job.purge.removed());
    } else {
      reply.error(job.failure + " (stopped after " + job.purge.removed() + " keys)");
    }
  }

  boolean readsChanges() {
    return !jobs.isEmpty();
  }

  /** Keeps the walks from the keys that have just been written. */
  void spareWritten(ChangeSet changes) {
    if (!readsChanges()) {
      return;
    }
    for (Job job : jobs) {
      try {
        if (changes.isTruncated()) {
          job.failure = server.refusals.exhausted().reply();
        } else if (job.failure == null) {
          spareWritten(changes, job.purge);
        }
      } catch (MemoryExhaustedException e) {
        job.failure = server.refusals.exhausted().reply();
      }
    }
  }

  private static void spareWritten(ChangeSet changes, Purge purge) {
    for (Change change = changes.first(); change != null; change = changes.next()) {
      if (change.event().isWrite()
          && change.event() != KeyEvent.RECODED
          && !change.isRemoval()
          && change.type() != null
          && change.database() == purge.database().number()) {
        purge.spare(change.key(), change.keyHash());
      }
    }
  }

  /** What is about to be loaded in place of the data was not the callers' to remove. */
  void abandonAll() {
    jobs.forEach(job -> job.failure = Errors.LOADING);
  }

  @Override
  public boolean runSlice(long budgetNanos) {
    if (jobs.isEmpty()
        || server.pause.isOn()
        || server.persistence.isBehind()
        || server.pacer.shouldWait()) {
      return false;
    }
    long stopNanos = server.time.nanos() + budgetNanos;
    do {
      Job job = jobs.remove();
      jobs.add(job);
      if (!step(job)) {
        jobs.removeLast();
        job.purge.close();
        job.isOver = true;
      }
    } while (!jobs.isEmpty() && server.time.nanos() - stopNanos < 0);
    return !jobs.isEmpty();
  }

  /** Returns whether work is left. */
  private boolean step(Job job) {
    if (job.failure == null && !job.purge.isComplete()) {
      job.failure = server.writeRefusal();
    }
    if (job.failure != null || job.purge.isComplete()) {
      return false;
    }
    job.purge.step(entry -> record(job, entry));
    server.committer.commit();
    return true;
  }

  private void record(Job job, Entry removed) {
    server.changes.addRemoval(removed, KeyEvent.DEL);
    server.store.curve().noteDeletion(removed);
    server.changes.effects().addDeletion(removed.database().number(), removed.key());
    server.changes.effects().addDirty(1);
    server.removals.note(removed, Reason.DELETED, job.client, job.command);
    job.lastBatch = server.gate.noteBackgroundWriteOf(removed.keyHash());
  }
}
