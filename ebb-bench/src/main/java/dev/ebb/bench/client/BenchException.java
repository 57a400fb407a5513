package dev.ebb.bench.client;

/** A reason why a measure cannot go on, worded as one line for the user. */
public final class BenchException extends RuntimeException {
  public BenchException(String message) {
    super(message);
  }

  public BenchException(String message, Throwable cause) {
    super(message, cause);
  }

  /** Ends the measure if its thread was interrupted. */
  public static void throwIfInterrupted() {
    if (Thread.currentThread().isInterrupted()) {
      throw new BenchException("interrupted");
    }
  }
}
