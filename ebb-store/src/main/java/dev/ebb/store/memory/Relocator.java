package dev.ebb.store.memory;

/** Repairs the one reference to an allocation that compaction has moved. */
@FunctionalInterface
public interface Relocator {
  /** The bytes are already at {@code to}. An implementation must not allocate or free. */
  void moved(long from, long to);
}
