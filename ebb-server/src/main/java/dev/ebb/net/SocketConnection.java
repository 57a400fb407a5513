package dev.ebb.net;

import dev.ebb.client.Client;
import dev.ebb.client.Connection;
import dev.ebb.engine.ClientService;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins one socket to the engine. It passes events and bytes on, and never runs a command. */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class SocketConnection extends ChannelInboundHandlerAdapter implements Connection {
  private static final Logger LOG = LoggerFactory.getLogger(SocketConnection.class);

  private final Channel channel;
  private final InetSocketAddress remote;
  private final InetSocketAddress local;
  private final ClientService service;
  private final Received received = new Received();
  private @Nullable Client client;
  private boolean readingPaused;
  private boolean gone;

  SocketConnection(SocketChannel channel, ClientService service) {
    this.channel = channel;
    this.remote = channel.remoteAddress();
    this.local = channel.localAddress();
    this.service = service;
  }

  private Client client() {
    return Objects.requireNonNull(client);
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    client = service.connected(this);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    received.buffer = (ByteBuf) message;
    try {
      service.received(client(), received);
    } finally {
      received.buffer.release();
      received.buffer = Unpooled.EMPTY_BUFFER;
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      service.drained(client());
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      service.inputEnded(client());
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    gone = true;
    if (client != null) {
      service.disconnected(client);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause instanceof IOException) {
      LOG.debug("Lost client {}: {}", client, cause.getMessage());
    } else {
      LOG.error("Closing client {}", client, cause);
    }
    channel.close();
  }

  @Override
  public String remoteAddress() {
    return NetUtil.toSocketAddressString(remote);
  }

  @Override
  public String localAddress() {
    return NetUtil.toSocketAddressString(local);
  }

  @Override
  public boolean isLoopback() {
    return remote.getAddress().isLoopbackAddress();
  }

  @Override
  public boolean isWritable() {
    return gone || channel.isWritable();
  }

  @Override
  public void write(Slice bytes) {
    if (!gone) {
      ByteBuf copy = channel.alloc().directBuffer(bytes.length());
      channel.write(
          copy.writeBytes(bytes.array(), bytes.offset(), bytes.length()), channel.voidPromise());
    }
  }

  @Override
  public void flush() {
    channel.flush();
  }

  @Override
  public long unsentBytes() {
    if (!channel.isActive()) {
      return 0;
    }
    return channel.isWritable()
        ? Math.max(
            0, channel.config().getWriteBufferHighWaterMark() - channel.bytesBeforeUnwritable())
        : channel.config().getWriteBufferLowWaterMark() + channel.bytesBeforeWritable();
  }

  @Override
  public void pauseReading(boolean paused) {
    if (paused != readingPaused) {
      readingPaused = paused;
      channel.config().setAutoRead(!paused);
    }
  }

  @Override
  public void closeWhenSent() {
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }

  @Override
  public void closeNow() {
    channel.close();
  }

  /** The buffer that is being read, as the engine sees bytes. */
  private static final class Received implements Bytes {
    ByteBuf buffer = Unpooled.EMPTY_BUFFER;

    @Override
    public int length() {
      return buffer.readableBytes();
    }

    @Override
    public byte byteAt(int index) {
      return buffer.getByte(buffer.readerIndex() + index);
    }

    @Override
    public void copyTo(int from, byte[] target, int at, int count) {
      buffer.getBytes(buffer.readerIndex() + from, target, at, count);
    }
  }
}
