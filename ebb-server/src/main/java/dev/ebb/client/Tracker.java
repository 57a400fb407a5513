package dev.ebb.client;

import java.util.NavigableSet;
import java.util.TreeSet;

/** What a client has asked of CLIENT TRACKING. */
public final class Tracker {
  public static final long NO_REDIRECT = 0;

  /** Which keys the client gets invalidations for. */
  public enum Mode {
    /** All that it reads. */
    DEFAULT,
    /** Those that it reads right after CLIENT CACHING YES. */
    OPTIN,
    /** All that it reads, except right after CLIENT CACHING NO. */
    OPTOUT,
    /** All that start with one of its prefixes. */
    BCAST
  }

  public Mode mode = Mode.DEFAULT;

  /** The id of the client that gets the invalidations instead. */
  public long redirect = NO_REDIRECT;

  public boolean redirectIsBroken;

  /** It gets no invalidations for its own changes. */
  public boolean noLoop;

  /** CLIENT CACHING has made an exception for the next command, or transaction. */
  public boolean excepted;

  /** With one char for each byte. Only {@code Broadcasts} changes them. */
  public final NavigableSet<String> prefixes = new TreeSet<>();

  private boolean exceptionIsSpent;

  public boolean cachesReads() {
    return mode == Mode.DEFAULT || mode == (excepted ? Mode.OPTIN : Mode.OPTOUT);
  }

  /** An exception lasts until the next request begins, so that it covers one that blocks. */
  public void beginRequest() {
    excepted &= !exceptionIsSpent;
  }

  public void endRequest(boolean spendsException) {
    exceptionIsSpent = spendsException;
  }
}
