package dev.ebb.lua.value;

import java.util.function.Consumer;

/**
 * Watches a script's work and memory.
 *
 * <p>Work is counted in units of about one instruction, and the host's hook is polled after every
 * so many. Allocations are only added up. When they could have passed the limit, a {@link Census}
 * finds how much is still alive, so garbage never counts against a script.
 */
public final class Meter {
  private static final int WORK_PER_POLL = 10_000;
  private static final int BYTES_PER_WORK = 16;

  private final long limitBytes;
  private final Runnable hook;
  private final Consumer<Census> roots;
  private long workUntilPoll = WORK_PER_POLL;
  private long bytesUntilCensus;
  private int censuses;

  public Meter(long limitBytes, Runnable hook, Consumer<Census> roots) {
    this.limitBytes = limitBytes;
    this.hook = hook;
    this.roots = roots;
    bytesUntilCensus = limitBytes;
  }

  /** Counts work, and may poll the hook. */
  public void work(int units) {
    workUntilPoll -= units;
    if (workUntilPoll < 0) {
      workUntilPoll = WORK_PER_POLL;
      hook.run();
    }
  }

  /** Counts a quick pass over bytes. The hook waits for the next {@link #work}. */
  public void scanned(long bytes) {
    workUntilPoll -= bytes / BYTES_PER_WORK;
  }

  /** Admits an allocation that is about to be made, or fails the script. Never polls the hook. */
  public void charge(long bytes) {
    count(bytes);
    if (bytesUntilCensus < 0) {
      recount(bytes);
    }
  }

  /** Counts an allocation that must not fail. The next {@link #charge} checks the limit. */
  public void count(long bytes) {
    scanned(bytes);
    bytesUntilCensus -= bytes;
  }

  private void recount(long wanted) {
    bytesUntilCensus = 0;
    checkFits(wanted);
    long total = liveBytes() + wanted;
    checkFits(total);
    // The floor keeps the cost of counting in proportion to what is allocated.
    bytesUntilCensus = Math.max(limitBytes - total, limitBytes / 4);
  }

  /** Fails the script if a working set that no census sees is by itself over the limit. */
  public void checkFits(long bytes) {
    if (bytes > limitBytes) {
      throw exhausted();
    }
  }

  public LuaError exhausted() {
    return LuaError.withValue(
        LuaString.of("not enough memory: a script may hold " + limitBytes + " bytes"));
  }

  public long liveBytes() {
    var census = new Census(++censuses);
    roots.accept(census);
    long bytes = census.finish();
    scanned(bytes);
    return bytes;
  }
}
