package dev.ebb.net;

import dev.ebb.client.Client;
import dev.ebb.client.Connection;
import dev.ebb.cluster.Link;
import dev.ebb.cluster.Wire;
import dev.ebb.config.ClusterDirectives;
import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import dev.ebb.config.SecurityDirectives;
import dev.ebb.eventloop.ClientService;
import dev.ebb.net.AcceptHandler.AcceptFailures;
import dev.ebb.store.budget.UnsentReplies;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.socket.SocketChannel;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The listening sockets and their event loop, which the thread that creates this one drives. */
public final class Network implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Network.class);

  private static final long AWAIT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  /** I/O threads can hand over events without end, and commands must have their turn. */
  private static final long RELAYED_TASK_NANOS = 200_000;

  private final Transport transport;
  private final SocketBuffers buffers;
  private final Config config;
  private final ClientService clients;

  private final ManualIoEventLoop loop;
  private final EventLoopGroup socketThreads;

  /** How long a poll may run tasks; 0 is no limit. */
  private final long taskNanos;

  private final List<Channel> listeners = new ArrayList<>();
  private final List<Channel> busListeners = new ArrayList<>();
  private final UnsentReplies unsentByAll;
  private final ChannelGroup connections;
  private final Tls tls;
  private final GatheringWriter gatheringWriter = new GatheringWriter();
  private List<BindAddress> wanted = List.of();
  private long refusedNodes;

  /** Present in a server whose replies a test may delay. */
  private @Nullable LongSupplier delayStopwatch;

  private volatile long replyDelayNanos;

  /**
   * @param threads makes the threads that have a given name
   */
  public Network(
      Transport transport,
      SocketBuffers buffers,
      Config config,
      ClientService clients,
      Function<String, ThreadFactory> threads) {
    this.unsentByAll = clients.unsentReplies();
    this.transport = transport;
    this.buffers = buffers;
    this.config = config;
    this.clients = clients;
    this.loop = new ManualIoEventLoop(Thread.currentThread(), transport.handlers(buffers));
    int others = config.get(Directives.IO_THREADS) - 1;
    this.socketThreads =
        others == 0
            ? loop
            : new MultiThreadIoEventLoopGroup(
                others, threads.apply("ebb-io"), transport.handlers(buffers));
    this.taskNanos = others == 0 ? 0 : RELAYED_TASK_NANOS;
    this.connections = new DefaultChannelGroup(loop);
    this.tls = new Tls(config, threads.apply("ebb-tls"));
  }

  /** A thread on which Netty recycles its small objects, where it would allocate them anew. */
  public static Thread newThread(Runnable task, String name) {
    return new FastThreadLocalThread(task, name);
  }

  /** Sends and receives, waiting up to {@code waitNanos} for something to happen. */
  public void poll(long waitNanos) {
    gatheringWriter.beginPoll();
    if (waitNanos > 0) {
      loop.run(waitNanos, taskNanos);
    } else {
      loop.runNow(taskNanos);
    }
  }

  /** Ends the wait in {@link #poll}, or else the next one. Any thread may call this. */
  public void wakeUp() {
    try {
      // With epoll a plain wake-up is lost unless the loop already sleeps. A task is not.
      loop.execute(() -> {});
    } catch (RejectedExecutionException closed) {
      // Nobody is left to wake.
    }
  }

  /**
   * Listens on the addresses of {@code bind}, in place of any others, and returns the port.
   *
   * @param port 0 for any free one
   */
  public int listen(int port) throws IOException {
    stopListening();
    return bind(port, false);
  }

  /** Reads the files that TLS needs, if any, and listens on {@code tls-port} as well. */
  public void startTls() throws IOException {
    tls.prepare();
    if (config.get(SecurityDirectives.TLS_PORT) != 0) {
      bind(config.get(SecurityDirectives.TLS_PORT), true);
    }
  }

  private int bind(int port, boolean secure) throws IOException {
    return bind(
        port,
        listeners,
        socketThreads,
        channel -> {
          join(channel, secure);
          return true;
        });
  }

  /** {@code welcome} builds the pipeline of a socket that has come to a wanted address. */
  private int bind(
      int port, List<Channel> bound, EventLoopGroup threads, Predicate<SocketChannel> welcome)
      throws IOException {
    int boundPort = port;
    wanted = BindAddress.resolve(config.get(Directives.BIND));
    for (BindAddress bind : BindAddress.sockets(wanted)) {
      InetSocketAddress address = new InetSocketAddress(bind.address(), boundPort);
      ChannelFuture binding = tcpBootstrap(threads, welcome, bind.isIpv4()).bind(address);
      await(binding);
      if (binding.isSuccess()) {
        bound.add(binding.channel());
        binding.channel().pipeline().addLast(new AcceptFailures());
        boundPort = ((InetSocketAddress) binding.channel().localAddress()).getPort();
        continue;
      }
      String failure = "cannot listen on " + NetUtil.toSocketAddressString(address) + ": ";
      String reason = String.valueOf(binding.cause().getMessage()).replaceFirst("^bind.*: ", "");
      if (!bind.optional() || bind.isOnThisMachine()) {
        close(bound);
        throw new IOException(failure + reason, binding.cause());
      }
      LOG.info("Skipping an optional address; {}{}", failure, reason);
    }
    if (bound.isEmpty()) {
      throw new IOException("bind names no address to listen on");
    }
    return boundPort;
  }

  /** Listens on a Unix socket as well, until {@link #close}. */
  public void listenOnFile(Path file) throws IOException {
    var socket = new UnixSocket(file);
    ServerBootstrap bootstrap =
        bootstrap(
            socketThreads,
            channel -> {
              join(channel, false);
              return true;
            });
    ChannelFuture bound = socket.bind(bootstrap, transport);
    await(bound);
    if (!bound.isSuccess()) {
      throw socket.failure(String.valueOf(bound.cause().getMessage()));
    }
    connections.add(bound.channel());
    bound.channel().pipeline().addLast(new AcceptFailures());

    socket.permit(config.get(Directives.UNIXSOCKETPERM));
  }

  /** The addresses that are listened on, as {@code host:port}. */
  public List<String> addresses() {
    return listeners.stream()
        .map(listener -> NetUtil.toSocketAddressString((InetSocketAddress) listener.localAddress()))
        .toList();
  }

  /** Where a client on this machine reaches the first listener, as {@code host:port}. */
  public String nearestAddress() {
    var bound = (InetSocketAddress) listeners.get(0).localAddress();
    if (!bound.getAddress().isAnyLocalAddress()) {
      return NetUtil.toSocketAddressString(
          NetUtil.toAddressString(bound.getAddress()), bound.getPort());
    }
    boolean takesIpv4 = wanted.stream().anyMatch(bind -> bind.covers(NetUtil.LOCALHOST4));
    return (takesIpv4 ? "127.0.0.1:" : "[::1]:") + bound.getPort();
  }

  public void stopListening() {
    close(listeners);
  }

  private void close(List<Channel> bound) {
    bound.forEach(listener -> await(listener.close()));
    bound.clear();
  }

  /**
   * Listens for a cluster's other nodes on the addresses of {@code bind}, and returns the port.
   *
   * @param isProtected whether only those on this machine are taken
   */
  public int listenForBus(int port, BooleanSupplier isProtected, Function<Wire, Link> adoption)
      throws IOException {
    close(busListeners);
    return bind(
        port,
        busListeners,
        loop,
        channel -> {
          boolean isWelcome =
              channel.remoteAddress().getAddress().isLoopbackAddress()
                  || !isProtected.getAsBoolean();
          if (isWelcome) {
            joinBus(channel, adoption, false);
          } else if (Long.bitCount(++refusedNodes) == 1) {
            LOG.warn(
                "Protected mode has refused a node at {} ({} times so far). Set a password, or protected-mode no",
                NetUtil.toSocketAddressString(channel.remoteAddress()),
                refusedNodes);
          }
          return isWelcome;
        });
  }

  private void joinBus(SocketChannel channel, Function<Wire, Link> adoption, boolean dialed) {
    connections.add(channel);
    if (config.get(ClusterDirectives.TLS)) {
      tls.secureBus(channel, dialed);
    }
    channel.pipeline().addLast(new BusConnection(channel, adoption));
  }

  /** See {@link Wire.Dialer}. {@code resolver} looks a name up, which blocks. */
  @SuppressWarnings("FutureReturnValueIgnored") // The link hears of the outcome.
  public void dialBus(String host, int port, Link link, Executor resolver) {
    Consumer<InetSocketAddress> connect =
        address ->
            connect(
                address,
                channel ->
                    joinBus(
                        channel,
                        wire -> {
                          link.opened(wire);
                          return link;
                        },
                        true),
                cause -> link.close());
    InetAddress ip = NetUtil.createInetAddressFromIpAddressString(host);
    if (ip != null) {
      connect.accept(new InetSocketAddress(ip, port));
      return;
    }
    CompletableFuture.supplyAsync(() -> new InetSocketAddress(host, port), resolver)
        .thenAcceptAsync(
            address -> {
              if (address.isUnresolved() || host.isEmpty()) {
                link.close();
              } else {
                connect.accept(address);
              }
            },
            loop);
  }

  /** Puts TLS on MIGRATE's socket, under {@code tls-cluster}. */
  public Socket secure(Socket plain, InetSocketAddress address) throws IOException {
    return config.get(ClusterDirectives.TLS) ? tls.secure(plain, address) : plain;
  }

  private ServerBootstrap bootstrap(EventLoopGroup threads, Predicate<Channel> welcome) {
    return new ServerBootstrap()
        .group(loop, threads)
        .option(ChannelOption.SO_BACKLOG, config.get(Directives.TCP_BACKLOG))
        .childOption(ChannelOption.ALLOCATOR, buffers.forChannels())
        .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
        .handler(new AcceptHandler(welcome))
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                // Netty insists on a handler here, where the accept handler has done all.
              }
            });
  }

  private ServerBootstrap tcpBootstrap(
      EventLoopGroup threads, Predicate<SocketChannel> welcome, boolean onlyIpv4) {
    ChannelFactory<ServerChannel> newListener = () -> transport.newListener(onlyIpv4);
    ServerBootstrap bootstrap =
        bootstrap(
                threads,
                channel -> accept((SocketChannel) channel) && welcome.test((SocketChannel) channel))
            .channelFactory(newListener)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.TCP_NODELAY, true);
    transport.configure(bootstrap);
    return bootstrap;
  }

  private boolean accept(SocketChannel channel) {
    InetSocketAddress local = channel.localAddress();
    // A peer that has already reset its connection has no address.
    if (channel.remoteAddress() == null
        || wanted.stream().noneMatch(bind -> bind.covers(local.getAddress()))) {
      return false;
    }
    transport.keepAlive(channel, config.get(Directives.TCP_KEEPALIVE));
    transport.makePausable(channel);
    return true;
  }

  private void join(Channel channel, boolean secure) {
    connections.add(channel);
    var connection =
        new SocketConnection(
            channel,
            loop,
            clients::connected,
            clients,
            unsentByAll,
            secure || socketThreads != loop ? null : gatheringWriter);
    if (secure) {
      tls.secure(channel, connection, false);
    }
    if (delayStopwatch != null) {
      channel.pipeline().addLast(new ReplyDelay(delayStopwatch, () -> replyDelayNanos));
    }
    channel.pipeline().addLast(connection);
  }

  /** Lets {@link #delayReplies} reach the clients that connect from here on, over NIO. */
  public void allowDelays(LongSupplier stopwatchNanos) {
    delayStopwatch = stopwatchNanos;
  }

  /** It also holds for the replies that are waiting. */
  public void delayReplies(long nanos) {
    replyDelayNanos = nanos;
    connections.flush(Channel::isRegistered);
  }

  /** See {@link Dialer}. */
  public void dial(
      InetSocketAddress address,
      Function<Connection, Client> onConnection,
      Consumer<String> onFailure) {
    connect(
        address,
        channel -> {
          transport.makePausable(channel);
          var connection =
              new SocketConnection(channel, loop, onConnection, clients, unsentByAll, null);
          if (config.get(SecurityDirectives.TLS_REPLICATION)) {
            tls.secure(channel, connection, true);
          }
          channel.pipeline().addLast(connection);
        },
        onFailure);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The listener hears of the outcome.
  private void connect(
      InetSocketAddress address, Consumer<SocketChannel> onSuccess, Consumer<String> onFailure) {
    ChannelFactory<SocketChannel> newSocket = transport::newSocket;
    Bootstrap bootstrap =
        new Bootstrap()
            .group(loop)
            .channelFactory(newSocket)
            .option(ChannelOption.ALLOCATOR, buffers.forChannels())
            .option(ChannelOption.TCP_NODELAY, true)
            .handler(new ChannelInboundHandlerAdapter());
    ChannelFuture connecting = bootstrap.connect(address);
    // Without a descriptor there is no socket to close, and a listener would run on another thread.
    if (connecting.cause() != null) {
      onFailure.accept(String.valueOf(connecting.cause().getMessage()));
      return;
    }
    connections.add(connecting.channel());
    connecting.addListener(
        outcome -> {
          SocketChannel channel = (SocketChannel) connecting.channel();
          if (outcome.isSuccess() && channel.remoteAddress() == null) {
            channel.close();
            onFailure.accept("the connection was reset");
          } else if (outcome.isSuccess()) {
            transport.keepAlive(channel, config.get(Directives.TCP_KEEPALIVE));
            onSuccess.accept(channel);
          } else {
            onFailure.accept(String.valueOf(outcome.cause().getMessage()));
          }
        });
  }

  /** This thread is the loop's, so it has to run the loop while it waits. */
  private void await(Future<?> future) {
    while (!future.isDone()) {
      loop.run(AWAIT_NANOS);
    }
  }

  /** Closes every socket. */
  @Override
  public void close() {
    stopListening();
    close(busListeners);
    await(connections.close());
    tls.close();
    if (socketThreads != loop) {
      await(socketThreads.shutdownGracefully(0, 0, TimeUnit.SECONDS));
    }
    await(loop.shutdownGracefully(0, 0, TimeUnit.SECONDS));
  }
}
