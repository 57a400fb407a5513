package dev.ebb.net;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketProtocolFamily;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringBufferRingConfig;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringFixedBufferRingAllocator;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import java.nio.channels.spi.SelectorProvider;
import java.util.Arrays;
import jdk.net.ExtendedSocketOptions;

/** The ways to wait for sockets, the fastest first. */
public enum Transport {
  /** One system call serves a whole turn, which is what decides the speed without pipelining. */
  IO_URING {
    private static final short BUFFER_GROUP = 0;
    private static final short BUFFERS = 128;
    private static final int BUFFER_BYTES = 16 << 10;
    private static final int RING_SIZE = 512;

    @Override
    public boolean isAvailable() {
      return IoUring.isAvailable()
          && IoUring.isRegisterBufferRingSupported()
          && IoUring.isRecvMultishotEnabled();
    }

    @Override
    IoHandlerFactory handlers(SocketBuffers allocators) {
      IoUringBufferRingConfig buffers =
          IoUringBufferRingConfig.builder()
              .bufferGroupId(BUFFER_GROUP)
              .bufferRingSize(BUFFERS)
              .batchSize(BUFFERS / 2)
              .allocator(new IoUringFixedBufferRingAllocator(allocators.forRing(), BUFFER_BYTES))
              .build();
      return IoUringIoHandler.newFactory(
          new IoUringIoHandlerConfig().setRingSize(RING_SIZE).setBufferRingConfig(buffers));
    }

    @Override
    ServerChannel newListener(boolean onlyIpv4) {
      return onlyIpv4 ? Ipv4Listeners.ofIoUring() : new IoUringServerSocketChannel();
    }

    @Override
    SocketChannel newSocket() {
      SocketChannel socket = new IoUringSocketChannel();
      socket.config().setOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, BUFFER_GROUP);
      return socket;
    }

    @Override
    void makePausable(Channel channel) {
      channel.pipeline().addLast(new RingBrake());
    }

    @Override
    void configure(ServerBootstrap bootstrap) {
      bootstrap.childOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, BUFFER_GROUP);
    }

    @Override
    void setProbes(Channel channel, int idleSeconds, int intervalSeconds, int count) {
      channel.config().setOption(IoUringChannelOption.TCP_KEEPIDLE, idleSeconds);
      channel.config().setOption(IoUringChannelOption.TCP_KEEPINTVL, intervalSeconds);
      channel.config().setOption(IoUringChannelOption.TCP_KEEPCNT, count);
    }
  },

  EPOLL {
    @Override
    public boolean isAvailable() {
      return Epoll.isAvailable();
    }

    @Override
    IoHandlerFactory handlers(SocketBuffers allocators) {
      return EpollIoHandler.newFactory();
    }

    @Override
    ServerChannel newListener(boolean onlyIpv4) {
      return onlyIpv4
          ? new EpollServerSocketChannel(SocketProtocolFamily.INET)
          : new EpollServerSocketChannel();
    }

    @Override
    SocketChannel newSocket() {
      return new EpollSocketChannel();
    }

    @Override
    void setProbes(Channel channel, int idleSeconds, int intervalSeconds, int count) {
      channel.config().setOption(EpollChannelOption.TCP_KEEPIDLE, idleSeconds);
      channel.config().setOption(EpollChannelOption.TCP_KEEPINTVL, intervalSeconds);
      channel.config().setOption(EpollChannelOption.TCP_KEEPCNT, count);
    }
  },

  NIO {
    @Override
    public boolean isAvailable() {
      return true;
    }

    @Override
    IoHandlerFactory handlers(SocketBuffers allocators) {
      return NioIoHandler.newFactory();
    }

    @Override
    ServerChannel newListener(boolean onlyIpv4) {
      return onlyIpv4
          ? new NioServerSocketChannel(SelectorProvider.provider(), SocketProtocolFamily.INET)
          : new NioServerSocketChannel();
    }

    @Override
    SocketChannel newSocket() {
      return new NioSocketChannel();
    }

    @Override
    void setProbes(Channel channel, int idleSeconds, int intervalSeconds, int count) {
      var config = channel.config();
      config.setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), idleSeconds);
      config.setOption(
          NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPINTERVAL), intervalSeconds);
      config.setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPCOUNT), count);
    }
  };

  private static final int KEEPALIVE_PROBES = 3;

  /** Linux refuses a longer idle time. */
  private static final int MAX_KEEPALIVE_SECONDS = Short.MAX_VALUE;

  /** The fastest transport that this system has. */
  public static Transport best() {
    return Arrays.stream(values()).filter(Transport::isAvailable).findFirst().orElseThrow();
  }

  public abstract boolean isAvailable();

  abstract IoHandlerFactory handlers(SocketBuffers allocators);

  abstract ServerChannel newListener(boolean onlyIpv4);

  abstract SocketChannel newSocket();

  void configure(ServerBootstrap bootstrap) {}

  /** Has a TCP socket stop arriving data when its reading is paused. */
  void makePausable(Channel channel) {}

  abstract void setProbes(Channel channel, int idleSeconds, int intervalSeconds, int count);

  /** Applies {@code tcp-keepalive}: a dead peer is noticed after twice this time. */
  void keepAlive(Channel channel, int seconds) {
    if (seconds > 0) {
      int idleSeconds = Math.min(seconds, MAX_KEEPALIVE_SECONDS);
      channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
      setProbes(
          channel, idleSeconds, Math.max(1, idleSeconds / KEEPALIVE_PROBES), KEEPALIVE_PROBES);
    }
  }
}
