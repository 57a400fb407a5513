package dev.ebb.client;

/**
 * By how much a client's unread replies outweigh the requests that caused them. Only that part
 * would have been saved by not running the requests.
 */
final class ReplySurplus {
  private final Inbox inbox;
  private final Outbox outbox;

  /** The value of {@link #balance} at which there is no surplus. */
  private long baseline;

  ReplySurplus(Inbox inbox, Outbox outbox) {
    this.inbox = inbox;
    this.outbox = outbox;
  }

  long bytes() {
    return Math.max(0, Math.min(balance() - baseline, outbox.queuedBytes()));
  }

  /** Forgets replies that have been read, and keeps small replies from paying for later ones. */
  void rebase() {
    baseline = balance() - bytes();
  }

  private long balance() {
    return outbox.totalBytes() - (inbox.totalBytes() - inbox.unparsedBytes());
  }
}
