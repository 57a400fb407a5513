package dev.ebb.command;

/** The memory that a write asks for. */
public final class Demand {
  /** Works out a call's demand before it runs. It may refuse bad arguments, but changes nothing. */
  @FunctionalInterface
  public interface Estimator {
    void estimate(Call call, Demand demand);
  }

  long writtenBytes;
  long replacedBytes;

  /** Adds a key that holds {@code bytesNow}, and will hold {@code bytesAfter}. */
  public void add(long bytesNow, long bytesAfter) {
    replacedBytes += bytesNow;
    writtenBytes += bytesAfter;
  }
}
