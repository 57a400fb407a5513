package dev.ebb.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.uring.IoUringServerDomainSocketChannel;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The file of {@code unixsocket}. Closing its listener deletes it. */
record UnixSocket(Path file) {
  /** The native transports would silently cut a longer path short. */
  private static final int MAX_PATH_BYTES = 106;

  private static final int OWNER_READ_BIT = 0400;
  private static final int TYPE_BITS = 0170000;
  private static final int SOCKET_TYPE = 0140000;

  /** Takes the place of a socket that a killed server has left, but of no other kind of file. */
  ChannelFuture bind(ServerBootstrap bootstrap, Transport transport) throws IOException {
    if (file.toString().getBytes(UTF_8).length > MAX_PATH_BYTES) {
      throw failure("the path is longer than " + MAX_PATH_BYTES + " bytes");
    }
    if (Files.exists(file, NOFOLLOW_LINKS)) {
      if (((int) Files.getAttribute(file, "unix:mode", NOFOLLOW_LINKS) & TYPE_BITS)
          != SOCKET_TYPE) {
        throw failure("it exists, and is not a socket");
      }
      if (!file.toFile().delete()) {
        throw failure("the socket that is there cannot be deleted");
      }
    }
    ChannelFactory<ServerChannel> newListener =
        switch (transport) {
          case IO_URING -> IoUringServerDomainSocketChannel::new;
          case EPOLL -> EpollServerDomainSocketChannel::new;
          case NIO -> NioServerDomainSocketChannel::new;
        };
    transport.configure(bootstrap.channelFactory(newListener));
    return bootstrap.bind(
        transport == Transport.NIO
            ? UnixDomainSocketAddress.of(file)
            : new DomainSocketAddress(file.toString()));
  }

  /** Applies {@code unixsocketperm}, of which 0 leaves the choice to the umask. */
  void permit(int bits) throws IOException {
    if (bits != 0) {
      PosixFilePermission[] highestFirst = PosixFilePermission.values();
      Files.setPosixFilePermissions(
          file,
          IntStream.range(0, highestFirst.length)
              .filter(i -> (bits & (OWNER_READ_BIT >> i)) != 0)
              .mapToObj(i -> highestFirst[i])
              .collect(Collectors.toSet()));
    }
  }

  IOException failure(String reason) {
    return new IOException("cannot listen on " + file + ": " + reason);
  }
}
