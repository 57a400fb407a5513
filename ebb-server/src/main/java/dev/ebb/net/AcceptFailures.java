package dev.ebb.net;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs failures to accept ever more rarely, since they can come by the thousand. */
final class AcceptFailures extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(AcceptFailures.class);

  private long failures;

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (Long.bitCount(++failures) == 1) {
      LOG.warn("Cannot accept a connection ({} times so far): {}", failures, cause.getMessage());
    }
  }
}
