package dev.ebb.net;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.uring.IoUringBufferRingExhaustedEvent;
import io.netty.channel.uring.IoUringSocketChannel;
import java.lang.reflect.Field;

/**
 * Makes a pause in reading hold under io_uring. A multishot receive that has used up the ring of
 * buffers ends before it can be cancelled, and Netty renews it regardless, so a fast sender would
 * never be stopped. Without the ring Netty makes a single receive, so such a socket goes without
 * until it is read again. Netty has no switch for that, and single receives for all cost a tenth of
 * the speed.
 */
final class RingBrake extends ChannelInboundHandlerAdapter {
  private static final Field RING = ringField();

  private static Field ringField() {
    try {
      Field field = IoUringSocketChannel.class.getSuperclass().getDeclaredField("bufferRing");
      field.setAccessible(true);
      return field;
    } catch (NoSuchFieldException e) {
      throw new LinkageError("this release of Netty keeps its buffer ring elsewhere", e);
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event)
      throws IllegalAccessException {
    if (event instanceof IoUringBufferRingExhaustedEvent
        && !context.channel().config().isAutoRead()) {
      context.pipeline().addFirst(new Release(RING.get(context.channel())));
      RING.set(context.channel(), null);
    }
    context.fireUserEventTriggered(event);
  }

  private static final class Release extends ChannelOutboundHandlerAdapter {
    private final Object ring;

    Release(Object ring) {
      this.ring = ring;
    }

    @Override
    public void read(ChannelHandlerContext context) throws IllegalAccessException {
      if (context.channel().config().isAutoRead()) {
        RING.set(context.channel(), ring);
        context.pipeline().remove(this);
      }
      context.read();
    }
  }
}
