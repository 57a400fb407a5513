package dev.ebb.bench.client;

import org.jspecify.annotations.Nullable;

/** Where a server listens, and the password of its default user if it has one. */
public record Endpoint(String host, int port, @Nullable String password) {
  @Override
  public String toString() {
    return host + ":" + port;
  }
}
