package dev.ebb.store.memory;

import java.lang.reflect.Method;
import java.nio.ByteBuffer;

/**
 * Blocks as direct buffers, before Java 22. They are freed through the {@code jdk.unsupported}
 * module, which is open without flags; otherwise only a full collection would free them.
 */
final class DirectBufferBlocks implements BlockSource {
  private final Object unsafe;
  private final Method invokeCleaner;

  DirectBufferBlocks() throws ReflectiveOperationException {
    unsafe = Reflection.unsafe();
    invokeCleaner = unsafe.getClass().getMethod("invokeCleaner", ByteBuffer.class);
  }

  @Override
  public Lease allocate(int bytes) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(bytes);
    return new Lease(buffer, () -> Reflection.run(invokeCleaner, unsafe, buffer));
  }
}
