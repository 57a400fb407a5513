package dev.ebb.commands.dump;

import dev.ebb.dispatch.CommandException;
import dev.ebb.resp.ReplyWriter;
import dev.ebb.store.bytes.Slice;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The server that MIGRATE sends to. Every step blocks for at most the timeout, and a failure is
 * thrown as the client's IOERR. It takes a selector, because a plain socket's writes never time
 * out.
 */
final class Target implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Target.class);
  private static final int BUFFER_BYTES = 16 << 10;

  /** Requests are encoded as replies are. */
  final ReplyWriter requests = new ReplyWriter(BUFFER_BYTES, this::send);

  private final SocketChannel channel;
  private final Selector selector;
  private final long timeoutMillis;
  private final ByteBuffer input = ByteBuffer.allocate(BUFFER_BYTES).limit(0);

  private Target(SocketChannel channel, long timeoutMillis) throws IOException {
    this.channel = channel;
    this.timeoutMillis = timeoutMillis;
    this.selector = Selector.open();
  }

  static Target connect(String host, long port, long timeoutMillis) {
    SocketChannel channel = null;
    try {
      var address = new InetSocketAddress(host, Math.toIntExact(port));
      channel = SocketChannel.open();
      channel.socket().connect(address, (int) Math.min(timeoutMillis, Integer.MAX_VALUE));
      channel.setOption(StandardSocketOptions.TCP_NODELAY, true).configureBlocking(false);
      return new Target(channel, timeoutMillis);
    } catch (IOException | IllegalArgumentException | ArithmeticException e) {
      closeQuietly(channel);
      throw failure("connecting to the client", e);
    }
  }

  private void send(Slice bytes) {
    try {
      ByteBuffer rest = ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length());
      while (rest.hasRemaining()) {
        if (channel.write(rest) == 0) {
          await(SelectionKey.OP_WRITE);
        }
      }
    } catch (IOException e) {
      throw failure("writing to target instance", e);
    }
  }

  /** Sends what has been requested, and reads the next reply: null for OK, or else the error. */
  @Nullable String nextRefusal() {
    requests.flush();
    try {
      String line = readLine();
      if (line.startsWith("-")) {
        return line.substring(1);
      }
      // Whatever else answers there has not stored the key.
      if (!line.equals("+OK")) {
        throw new ProtocolException("the reply is neither OK nor an error");
      }
      return null;
    } catch (IOException e) {
      throw failure("reading to target instance", e);
    }
  }

  private String readLine() throws IOException {
    var line = new StringBuilder();
    for (char next = read(); next != '\n'; next = read()) {
      if (line.length() == BUFFER_BYTES) {
        throw new ProtocolException("the reply has no end");
      }
      if (next != '\r') {
        line.append(next);
      }
    }
    return line.toString();
  }

  private char read() throws IOException {
    while (!input.hasRemaining()) {
      await(SelectionKey.OP_READ);
      if (channel.read(input.clear()) < 0) {
        throw new EOFException("the connection was closed");
      }
      input.flip();
    }
    return (char) Byte.toUnsignedInt(input.get());
  }

  private void await(int operation) throws IOException {
    channel.register(selector, operation);
    if (selector.select(ready -> {}, timeoutMillis) == 0) {
      throw new SocketTimeoutException("nothing moved for " + timeoutMillis + " ms");
    }
  }

  private static CommandException failure(String step, Exception cause) {
    LOG.debug("MIGRATE has failed in {}: {}", step, cause.toString());
    return new CommandException("IOERR error or timeout " + step);
  }

  @Override
  public void close() {
    closeQuietly(selector);
    closeQuietly(channel);
  }

  private static void closeQuietly(@Nullable Closeable resource) {
    try {
      if (resource != null) {
        resource.close();
      }
    } catch (IOException e) {
      LOG.debug("MIGRATE could not close its connection: {}", e.toString());
    }
  }
}
