package dev.ebb.resp;

/** A malformed frame, after which nothing more on the connection can be trusted. */
public final class ProtocolException extends Exception {
  public ProtocolException(String cause) {
    super("Protocol error: " + cause, null, false, false);
  }
}
