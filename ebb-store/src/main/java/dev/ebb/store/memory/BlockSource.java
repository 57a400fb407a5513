package dev.ebb.store.memory;

import java.nio.ByteBuffer;

/** Takes blocks from the operating system and gives them back. Any thread may call it. */
public interface BlockSource {
  /** A block, and the action that frees it. Nothing may touch the buffer after that has run. */
  record Lease(ByteBuffer buffer, Runnable release) {}

  /**
   * Allocates a block.
   *
   * @throws OutOfMemoryError if the system or the JVM's cap on direct memory refuses
   */
  Lease allocate(int bytes);

  /** The source that frees at once, without a JVM flag, on the running Java version. */
  static BlockSource forThisJvm() {
    try {
      return Runtime.version().feature() >= 22 ? new ArenaBlocks() : new DirectBufferBlocks();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this JVM has no way to free off-heap memory", e);
    }
  }
}
