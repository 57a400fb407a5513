package dev.ebb.net;

import io.netty.channel.Channel;
import java.util.function.Predicate;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readies each accepted socket, on the data thread and before it gets a thread of its own. Failures
 * to accept are logged ever more rarely, since they can come by the thousand.
 */
final class Reception extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Reception.class);

  private final Predicate<Channel> welcome;
  private long failures;

  /** {@code welcome} builds a socket's pipeline, or returns false to have it closed. */
  Reception(Predicate<Channel> welcome) {
    this.welcome = welcome;
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object accepted) {
    Channel channel = (Channel) accepted;
    if (welcome.test(channel)) {
      context.fireChannelRead(channel);
    } else {
      channel.unsafe().closeForcibly();
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (Long.bitCount(++failures) == 1) {
      LOG.warn("Cannot accept a connection ({} times so far): {}", failures, cause.getMessage());
    }
  }
}
