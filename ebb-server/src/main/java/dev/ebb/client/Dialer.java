package dev.ebb.client;

import java.net.InetSocketAddress;
import java.util.function.Consumer;
import java.util.function.Function;

/** Opens connections to other servers, without blocking. */
@FunctionalInterface
public interface Dialer {
  /**
   * Exactly one of the two is called, on the data thread.
   *
   * @param onConnection gives the client to which the connection's events go
   */
  void dial(
      InetSocketAddress address,
      Function<Connection, Client> onConnection,
      Consumer<String> onFailure);
}
