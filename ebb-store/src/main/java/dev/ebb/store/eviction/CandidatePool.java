package dev.ebb.store.eviction;

import dev.ebb.store.keyspace.Database;
import dev.ebb.store.keyspace.Usage;
import java.util.Arrays;

/**
 * The coldest keys that sampling has met and not yet evicted, so that a good sample serves several
 * evictions. A candidate may since have been used, moved or deleted; then it is passed over.
 */
final class CandidatePool {
  private static final int CAPACITY = 16;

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
    long coldness = usage.coldness(database.usageOf(record));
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
    candidate.note(database, record);
  }

  /** Evicts the coldest candidate that is still as it was, if there is one. */
  void evictColdest(Eligibility eligibility) {
    while (size > 0) {
      if (candidates[--size].evict(eligibility)) {
        return;
      }
    }
  }
}
