package dev.ebb.net;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.PendingWriteQueue;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Holds back what is written to a socket, as a slow network would. What it holds counts as unsent,
 * so the client's limits apply. A flush sends what is due under the delay of that moment.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each write has its own promise.
final class ReplyDelay extends ChannelDuplexHandler {
  private final LongSupplier stopwatchNanos;
  private final LongSupplier delayNanos;
  private final Queue<Long> writtenNanos = new ArrayDeque<>();

  @SuppressWarnings("NullAway.Init") // It needs a registered channel.
  private PendingWriteQueue held;

  ReplyDelay(LongSupplier stopwatchNanos, LongSupplier delayNanos) {
    this.stopwatchNanos = stopwatchNanos;
    this.delayNanos = delayNanos;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    held = new PendingWriteQueue(context);
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    writtenNanos.add(stopwatchNanos.getAsLong());
    held.add(message, promise);
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    while (!writtenNanos.isEmpty()) {
      long waitNanos =
          delayNanos.getAsLong() - (stopwatchNanos.getAsLong() - writtenNanos.element());
      if (waitNanos > 0) {
        context.executor().schedule(() -> flush(context), waitNanos, TimeUnit.NANOSECONDS);
        break;
      }
      writtenNanos.remove();
      held.removeAndWrite();
    }
    context.flush();
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    writtenNanos.clear();
    held.removeAndFailAll(new ClosedChannelException());
  }
}
