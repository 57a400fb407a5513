package dev.ebb.store.eviction;

/** A key that a command has just met, as the {@link MiniCache}s are shown it. One is reused. */
final class SampledKey {
  /** Evenly drawn, so that one key in 2^n has n leading zeros or more. */
  long id;

  /** Whether the real cache has it. Only then do the other fields hold. */
  boolean exists;

  int bytes;
  long deadline;

  /** The deadline that it would get if it were fetched again now. */
  long freshDeadline;

  boolean isProtected;

  boolean isLike(SampledKey other) {
    return exists == other.exists
        && bytes == other.bytes
        && deadline == other.deadline
        && isProtected == other.isProtected;
  }

  /** Takes what {@link #isLike} compares. */
  void copy(SampledKey other) {
    exists = other.exists;
    bytes = other.bytes;
    deadline = other.deadline;
    isProtected = other.isProtected;
  }

  int level() {
    return Long.numberOfLeadingZeros(id);
  }
}
