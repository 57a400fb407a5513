package dev.ebb.store.memory;

/** The process is at its physical ceiling. The operation that met it has changed nothing. */
public final class MemoryExhaustedException extends RuntimeException {
  MemoryExhaustedException(long wantedBytes, long ceilingBytes) {
    super("no room for " + wantedBytes + " more bytes under the ceiling of " + ceilingBytes);
  }
}
