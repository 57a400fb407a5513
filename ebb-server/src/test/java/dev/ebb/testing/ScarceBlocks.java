package dev.ebb.testing;

import dev.ebb.store.memory.BlockSource;

/** Memory that a test can have refused, as the JVM does at its cap on direct memory. */
public final class ScarceBlocks implements BlockSource {
  private final BlockSource source = BlockSource.forThisJvm();
  public boolean refuses;

  @Override
  public Lease allocate(int bytes) {
    if (refuses) {
      throw new OutOfMemoryError("refused by a test");
    }
    return source.allocate(bytes);
  }
}
