package dev.ebb.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.PagePool;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** Pools and byte strings for the store's tests. */
public final class Fixtures {
  public static final int KB = 1 << 10;
  public static final int MB = 1 << 20;

  private Fixtures() {}

  /** A pool that fetches and frees its blocks on the calling thread. */
  public static PagePool newPool() {
    return new PagePool(1024L * MB, Runnable::run);
  }

  /** Compacts, and gives back every block that the pool can spare. */
  public static void tidy(PagePool pool) {
    repeatWhile(pool::compactSome);
    pool.reviewFreePages();
    pool.reviewFreePages();
    repeatWhile(pool::shrinkSome);
  }

  /** Runs a step until it reports no work, and returns how often it had some. */
  public static int repeatWhile(BooleanSupplier step) {
    int steps = 0;
    while (step.getAsBoolean()) {
      if (++steps == 5_000_000) {
        throw new AssertionError("the work never ends");
      }
    }
    return steps;
  }

  public static byte[] randomBytes(RandomGenerator random, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  /** A number below {@code 2^bits}, with every magnitude equally likely. */
  public static long anyMagnitude(RandomGenerator random, int bits) {
    return random.nextLong() >>> (Long.SIZE - 1 - random.nextInt(bits));
  }

  /** What SETRANGE makes of a string. */
  public static byte[] overwritten(byte[] string, int offset, byte[] part) {
    byte[] result = Arrays.copyOf(string, Math.max(string.length, offset + part.length));
    System.arraycopy(part, 0, result, offset, part.length);
    return result;
  }

  /** Reports where two long strings differ, instead of printing them. */
  public static void assertContent(Bytes actual, byte[] expected) {
    assertThat(Arrays.mismatch(actual.toArray(), expected)).as("first difference").isEqualTo(-1);
  }
}
