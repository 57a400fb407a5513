package dev.ebb.net;

import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.util.ReferenceCountUtil;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds back what is written to a socket, as a slow network would. A flush sends what is due under
 * the delay of that moment.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each write has its own promise.
final class ReplyDelay extends ChannelDuplexHandler {
  private record Write(Object message, ChannelPromise promise, long nanos) {}

  private final LongSupplier stopwatchNanos;
  private final LongSupplier delayNanos;
  private final Queue<Write> held = new ArrayDeque<>();
  private @Nullable Future<?> timer;

  ReplyDelay(LongSupplier stopwatchNanos, LongSupplier delayNanos) {
    this.stopwatchNanos = stopwatchNanos;
    this.delayNanos = delayNanos;
  }

  @Override
  public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
    if (held.isEmpty() && delayNanos.getAsLong() == 0) {
      context.write(message, promise);
    } else {
      held.add(new Write(message, promise, stopwatchNanos.getAsLong()));
    }
  }

  @Override
  public void flush(ChannelHandlerContext context) {
    cancelTimer();
    while (!held.isEmpty() && timer == null) {
      long waitNanos =
          delayNanos.getAsLong() - (stopwatchNanos.getAsLong() - held.element().nanos());
      if (waitNanos > 0) {
        timer = context.executor().schedule(() -> flush(context), waitNanos, TimeUnit.NANOSECONDS);
      } else {
        Write due = held.remove();
        context.write(due.message(), due.promise());
      }
    }
    context.flush();
  }

  private void cancelTimer() {
    if (timer != null) {
      timer.cancel(false);
      timer = null;
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    cancelTimer();
    for (Write lost = held.poll(); lost != null; lost = held.poll()) {
      ReferenceCountUtil.release(lost.message());
      lost.promise().tryFailure(new ClosedChannelException());
    }
  }
}
