package dev.ebb.store.eviction;

import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Usage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The coldest keys that sampling has met and not yet evicted, so that a good sample serves several
 * evictions. A candidate may since have been used, moved or deleted; then it is passed over.
 */
final class CandidatePool {
  private static final int CAPACITY = 16;

  private static final class Candidate {
    @Nullable Database database;
    long record;
    long hash;
    int usage;
  }

  private final Usage usage;

  /** The coldest is last. */
  private final Candidate[] candidates = new Candidate[CAPACITY];

  private int size;

  CandidatePool(Usage usage) {
    this.usage = usage;
    Arrays.setAll(candidates, unused -> new Candidate());
  }

  void clear() {
    size = 0;
  }

  void offer(Database database, long record) {
    int word = database.usageOf(record);
    long coldness = usage.coldness(word);
    int warmer = 0;
    while (warmer < size && usage.coldness(candidates[warmer].usage) < coldness) {
      warmer++;
    }
    if (size == CAPACITY && warmer == 0) {
      return;
    }
    Candidate candidate;
    if (size < CAPACITY) {
      candidate = candidates[size];
      System.arraycopy(candidates, warmer, candidates, warmer + 1, size++ - warmer);
    } else {
      candidate = candidates[0];
      System.arraycopy(candidates, 1, candidates, 0, --warmer);
    }
    candidates[warmer] = candidate;
    candidate.database = database;
    candidate.record = record;
    candidate.hash = database.hashOf(record);
    candidate.usage = word;
  }

  /** Evicts the coldest candidate that is still as it was, if there is one. */
  void evictColdest(boolean volatileOnly) {
    while (size > 0) {
      Candidate candidate = candidates[--size];
      Database database = candidate.database;
      if (database != null
          && !database.isDropped()
          && database.holds(candidate.record, candidate.hash)
          && database.usageOf(candidate.record) == candidate.usage
          && (!volatileOnly || database.hasDeadline(candidate.record))) {
        database.evict(candidate.record);
        return;
      }
    }
  }
}
