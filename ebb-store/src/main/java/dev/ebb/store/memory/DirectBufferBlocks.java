package dev.ebb.store.memory;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Objects;

/**
 * Blocks as direct buffers, before Java 22. They are freed through the {@code jdk.unsupported}
 * module, which is open without flags; otherwise only a full collection would free them.
 */
final class DirectBufferBlocks implements BlockSource {
  private final Object unsafe;
  private final Method invokeCleaner;

  DirectBufferBlocks() throws ReflectiveOperationException {
    Class<?> type = Class.forName("sun.misc.Unsafe");
    Field instance = type.getDeclaredField("theUnsafe");
    instance.setAccessible(true);
    unsafe = Objects.requireNonNull(instance.get(null));
    invokeCleaner = type.getMethod("invokeCleaner", ByteBuffer.class);
  }

  @Override
  public Lease allocate(int bytes) {
    ByteBuffer buffer = ByteBuffer.allocateDirect(bytes);
    return new Lease(buffer, () -> Reflection.run(invokeCleaner, unsafe, buffer));
  }
}
