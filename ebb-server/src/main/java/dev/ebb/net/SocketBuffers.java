package dev.ebb.net;

import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.function.Supplier;

/**
 * Where the sockets get their buffers. An allocator takes a lock, so each shard of a process has
 * its own. Netty frees an allocator's memory only when it is collected, so servers that come and go
 * in one JVM use the common ones.
 */
public final class SocketBuffers {
  public static final SocketBuffers COMMON =
      new SocketBuffers(ByteBufAllocator.DEFAULT, () -> CommonRing.POOL);

  private static final int PAGE_BYTES = 8 << 10;
  private static final int CHUNK_ORDER = 7;
  private static final int CACHED_BUFFERS = 128;

  private final ByteBufAllocator forChannels;
  private final Supplier<ByteBufAllocator> forRing;

  /** Only io_uring has a ring. */
  private static final class CommonRing {
    static final ByteBufAllocator POOL = newRingPool();
  }

  private SocketBuffers(ByteBufAllocator forChannels, Supplier<ByteBufAllocator> forRing) {
    this.forChannels = forChannels;
    this.forRing = forRing;
  }

  public static SocketBuffers ofOwn() {
    return new SocketBuffers(new AdaptiveByteBufAllocator(true), SocketBuffers::newRingPool);
  }

  /** One arena, with chunks of 1 MB. */
  private static ByteBufAllocator newRingPool() {
    return new PooledByteBufAllocator(
        true, 0, 1, PAGE_BYTES, CHUNK_ORDER, CACHED_BUFFERS, 0, false);
  }

  ByteBufAllocator forChannels() {
    return forChannels;
  }

  /** Each read is a slice of a buffer in the ring, and only this allocator recycles slices. */
  ByteBufAllocator forRing() {
    return forRing.get();
  }
}
