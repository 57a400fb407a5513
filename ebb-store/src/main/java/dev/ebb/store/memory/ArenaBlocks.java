package dev.ebb.store.memory;

import java.lang.reflect.Method;
import java.nio.ByteBuffer;

/** Blocks from one {@code Arena} each, on Java 22 and later. Reflection lets 17 compile it. */
final class ArenaBlocks implements BlockSource {
  private final Method open;
  private final Method allocate;
  private final Method close;
  private final Method asByteBuffer;

  ArenaBlocks() throws ReflectiveOperationException {
    Class<?> arena = Class.forName("java.lang.foreign.Arena");
    open = arena.getMethod("ofShared");
    allocate = arena.getMethod("allocate", long.class);
    close = arena.getMethod("close");
    asByteBuffer = Class.forName("java.lang.foreign.MemorySegment").getMethod("asByteBuffer");
  }

  @Override
  public Lease allocate(int bytes) {
    Object arena = Reflection.call(open, null);
    Object segment = Reflection.call(allocate, arena, (long) bytes);
    ByteBuffer buffer = (ByteBuffer) Reflection.call(asByteBuffer, segment);
    return new Lease(buffer, () -> Reflection.run(close, arena));
  }
}
