package dev.ebb.bench.replay;

import dev.ebb.bench.trace.Access;
import dev.ebb.store.budget.Demand;
import dev.ebb.store.budget.MemoryBudget;
import dev.ebb.store.budget.Verdict;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.eviction.EvictionPolicy;
import dev.ebb.store.keyspace.Entry;
import java.io.IOException;
import java.util.Arrays;

/** One replay, under one policy and one limit. A read that misses fills its key. */
final class Trial {
  /** The default of {@code maxmemory-samples}. */
  private static final int SAMPLES = 5;

  /** Hits as a percentage of the reads, and of their bytes. */
  record Result(double hitPercent, double byteHitPercent, long refusedWrites) {}

  private record Zeros(int length) implements Bytes {
    @Override
    public byte byteAt(int index) {
      return 0;
    }

    @Override
    public void copyTo(int from, byte[] target, int at, int count) {
      Arrays.fill(target, at, at + count, (byte) 0);
    }
  }

  private final Sandbox cache;
  private String lastMissed = "";
  private long reads;
  private long hits;
  private long readBytes;
  private long hitBytes;
  private long refused;

  private Trial(Sandbox cache) {
    this.cache = cache;
  }

  static Result run(Recording recording, EvictionPolicy policy, long limitBytes)
      throws IOException {
    try (var cache = new Sandbox()) {
      cache.store.evictor().configure(policy, SAMPLES);
      cache.store.budget().setMaxBytes(limitBytes);
      var trial = new Trial(cache);
      recording.play(trial::apply);
      return new Result(
          100.0 * trial.hits / trial.reads,
          100.0 * trial.hitBytes / trial.readBytes,
          trial.refused);
    }
  }

  private void apply(Access access) {
    cache.advanceTo(access.millis());
    Entry entry = cache.lookUp(access.database(), Bytes.ofLatin1(access.key()));
    boolean present = entry.exists();
    // The write that follows a miss is the fill that has been made already, and no further use.
    boolean isFill = access.kind() != Access.Kind.READ && access.key().equals(lastMissed);
    lastMissed = access.kind() == Access.Kind.READ && !present ? access.key() : "";
    if (present && !isFill) {
      entry.touch();
    }
    switch (access.kind()) {
      case READ -> read(access, entry);
      case WRITE -> write(access, entry);
      case WRITE_IF_ABSENT -> {
        if (!present || isFill) {
          write(access, entry);
        }
      }
      case FLUSH_DATABASE -> cache.keyspace.flush(access.database());
      case FLUSH_ALL -> cache.keyspace.flushAll();
      case WRITE_IF_PRESENT, SET_TTL, DELETE -> {
        if (present) {
          change(access, entry);
        }
      }
    }
  }

  private void read(Access access, Entry entry) {
    reads++;
    readBytes += access.valueBytes();
    if (entry.exists()) {
      hits++;
      hitBytes += access.valueBytes();
    } else {
      write(access, entry);
    }
  }

  private void change(Access access, Entry entry) {
    switch (access.kind()) {
      case DELETE -> entry.delete();
      case SET_TTL -> entry.setDeadline(deadlineOf(access, entry));
      default -> write(access, entry);
    }
  }

  private void write(Access access, Entry entry) {
    MemoryBudget budget = cache.store.budget();
    long bytes = Entry.stringFootprint(access.key().length(), access.valueBytes());
    if (!budget.hasRoomFor(bytes)
        && budget.reserve(new Demand().add(entry.footprint(), bytes), false) != Verdict.GRANTED) {
      refused++;
      return;
    }
    // Making room may have moved the key, or taken it.
    Entry fresh = cache.lookUp(access.database(), entry.key());
    fresh.setString(new Zeros(access.valueBytes()), deadlineOf(access, fresh));
  }

  private long deadlineOf(Access access, Entry entry) {
    if (access.ttlMillis() == Access.UNTOLD) {
      return entry.deadline();
    }
    return access.ttlMillis() == Access.NO_TTL
        ? Entry.NO_DEADLINE
        : cache.nowMillis() + access.ttlMillis();
  }
}
