package dev.ebb.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** A plain blocking client of a server on loopback. */
public final class SocketClient implements AutoCloseable {
  /** Only ends a test that would otherwise hang. */
  private static final int GIVE_UP_MILLIS = 30_000;

  private final Socket socket;
  private final InputStream input;

  public SocketClient(int port) throws IOException {
    this(new Socket(InetAddress.getLoopbackAddress(), port));
  }

  public SocketClient(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(GIVE_UP_MILLIS);
    input = new BufferedInputStream(socket.getInputStream());
  }

  public static int freePort() throws IOException {
    try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return probe.getLocalPort();
    }
  }

  public Object run(Object... arguments) throws IOException {
    send(Resp.encode(arguments));
    return read();
  }

  public void send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
  }

  public Object read() throws IOException {
    return Resp.decode(input);
  }

  /** Waits for the next byte, and tells whether the server closed the connection instead. */
  public boolean isAtEnd() throws IOException {
    return input.read() < 0;
  }

  public void endOutput() throws IOException {
    socket.shutdownOutput();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
