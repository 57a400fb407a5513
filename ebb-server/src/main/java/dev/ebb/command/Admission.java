package dev.ebb.command;

import dev.ebb.client.Transaction;
import dev.ebb.resp.Request;
import dev.ebb.store.MemoryLimit;
import dev.ebb.store.MemoryLimit.Verdict;
import dev.ebb.store.keyspace.Entry;
import java.util.Objects;

/** Asks the memory limit for what a command may add, before any of it runs. */
final class Admission {
  /** More than a record's header, its rounding and its index entries add to an argument. */
  private static final int OVERHEAD_PER_ARGUMENT = 32;

  /** Below this, a rough demand evicts too little in excess to be worth an estimate. */
  private static final long ESTIMATED_FROM_BYTES = 8 << 10;

  private final MemoryLimit limit;

  Admission(MemoryLimit limit) {
    this.limit = limit;
  }

  /** An upper bound on what a write adds, unless it can grow beyond its request. */
  static long roughBytes(Command command, Request request) {
    long bytes = request.byteCount() * command.copies();
    return bytes + bytes / 8 + (long) request.count() * OVERHEAD_PER_ARGUMENT;
  }

  /** Returns if there is room. Otherwise throws the refusal, or {@link Postponed}. */
  void admit(Call call) {
    Command command = call.command();
    long roughBytes = roughBytes(call.command(), call.request());
    if (!command.growsBeyondRequest() && limit.hasRoomFor(roughBytes)) {
      return;
    }
    Demand.Estimator estimator = command.estimator();
    if (estimator == null || (roughBytes < ESTIMATED_FROM_BYTES && !command.growsBeyondRequest())) {
      admit(roughBytes, 0);
      return;
    }
    Demand demand = new Demand();
    estimator.estimate(call, demand);
    if (!limit.hasRoomFor(demand.writtenBytes)) {
      touchKeys(call);
    }
    admit(demand.writtenBytes, demand.replacedBytes);
  }

  /** The use that the command is about to make counts now, so its keys are not the coldest. */
  private static void touchKeys(Call call) {
    call.command()
        .forEachKey(
            call.request(),
            index -> {
              call.releaseEntries();
              Entry entry = call.peek(index);
              if (entry.exists() && !call.session().noTouch) {
                entry.touch();
              }
            });
  }

  /** For a part of a transaction: asks again only if it needs more than its request showed. */
  void admitExcess(Call call) {
    Demand demand = new Demand();
    Objects.requireNonNull(call.command().estimator()).estimate(call, demand);
    if (demand.writtenBytes - demand.replacedBytes > ESTIMATED_FROM_BYTES) {
      admit(demand.writtenBytes, demand.replacedBytes);
    }
  }

  /**
   * Makes room for as much as a script's request holds, and returns whether there is. A transaction
   * evicts nothing for its script unless it is already over the limit.
   */
  boolean makeRoomForScript(Call call) {
    long roughBytes = roughBytes(call.command(), call.request());
    return limit.hasRoomFor(call.isNested() ? 0 : roughBytes) || isGranted(roughBytes, 0);
  }

  /** For a script's write, which evicts nothing and may pass {@code maxmemory}. */
  boolean fitsUnderCeiling(Call call) {
    if (!call.command().growsBeyondRequest()) {
      return !limit.isNearCeiling(roughBytes(call.command(), call.request()));
    }
    Demand demand = new Demand();
    Objects.requireNonNull(call.command().estimator()).estimate(call, demand);
    return !limit.isNearCeiling(demand.writtenBytes - demand.replacedBytes);
  }

  /** Admits all writes of a transaction at once, so that it is not cut short in the middle. */
  void admit(Transaction transaction) {
    if (transaction.demandBytes() > 0 && !transaction.isSpoiled()) {
      admit(transaction.demandBytes(), 0);
    }
  }

  void admit(long writtenBytes, long replacedBytes) {
    if (!isGranted(writtenBytes, replacedBytes)) {
      throw Errors.outOfMemory();
    }
  }

  private boolean isGranted(long writtenBytes, long replacedBytes) {
    Verdict verdict = limit.admit(writtenBytes, replacedBytes);
    if (verdict == Verdict.NOT_YET) {
      throw new Postponed();
    }
    return verdict == Verdict.GRANTED;
  }
}
