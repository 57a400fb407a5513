package dev.ebb.config;

/** The value of {@code client-output-buffer-limit}: a limit for each class of client. */
public record OutputLimits(Limit normal, Limit replica, Limit pubsub) {

  /**
   * A client is closed when its unsent replies reach {@code hardBytes}, or stay at {@code
   * softBytes} or more for longer than {@code softSeconds}. A size of 0 is no limit.
   */
  public record Limit(long hardBytes, long softBytes, long softSeconds) {}
}
