package dev.ebb.dispatch;

/**
 * Thrown by a handler, or while memory is reserved for it, that has done a slice of preparatory
 * work, and has neither changed anything that clients can see nor replied. Other clients are
 * served, and then the request runs again.
 */
public final class Postponed extends RuntimeException {
  public Postponed() {
    super(null, null, false, false);
  }
}
