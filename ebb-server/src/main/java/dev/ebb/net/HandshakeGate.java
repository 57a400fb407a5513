package dev.ebb.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of a handshake on another thread, and meanwhile keeps the socket's input from
 * Netty's TLS handler, which would hoard any amount of it and drop it all at its end.
 */
final class HandshakeGate extends ChannelDuplexHandler implements Executor {
  private final Channel channel;
  private final SocketConnection connection;
  private final Executor worker;
  private int runningSteps;
  private @Nullable ChannelHandlerContext owesEndOfInput;

  HandshakeGate(Channel channel, SocketConnection connection, Executor worker) {
    this.channel = channel;
    this.connection = connection;
    this.worker = worker;
  }

  @Override
  public void execute(Runnable step) {
    runningSteps++;
    connection.holdReading(true);
    worker.execute(
        () -> {
          try {
            step.run();
          } finally {
            channel.eventLoop().execute(this::afterStep);
          }
        });
  }

  private void afterStep() {
    if (--runningSteps > 0) {
      return;
    }
    if (owesEndOfInput == null) {
      connection.holdReading(false);
    } else {
      owesEndOfInput.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    if (runningSteps == 0) {
      context.read();
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (runningSteps > 0 && event instanceof ChannelInputShutdownEvent) {
      owesEndOfInput = context;
    } else {
      context.fireUserEventTriggered(event);
    }
  }
}
