package dev.ebb.client;

import dev.ebb.resp.Request;
import dev.ebb.store.budget.MemoryBudget;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.time.Time;
import org.jspecify.annotations.Nullable;

/** One connected client. {@link Clients} writes to it and closes it. */
public final class Client {
  /** The stages of a client's life. */
  enum Stage {
    OPEN,
    /** No more commands run, and the connection closes after the replies so far. */
    FINISHING,
    /** The replies are with the connection, which closes when they have left. */
    FINISHED,
    CLOSED
  }

  /** Less than this, held for one client, says nothing about its speed. */
  public static final long NOTABLE_BYTES = 16 << 10;

  static final long NOT_OVER_LIMIT = -1;
  private static final long NOT_BEHIND = -1;

  private final long id;
  private final Connection connection;
  private final Session session;
  private final Inbox inbox;
  private final Outbox outbox;
  private final long connectedMillis;
  private long activeMillis;
  private String lastCommand = "NULL";
  private long commandCount;
  private long behindSinceMillis = NOT_BEHIND;
  final ReplySurplus replySurplus;
  Stage stage = Stage.OPEN;
  @Nullable Block block;
  boolean scheduled;
  boolean disconnected;
  long overSoftLimitMillis = NOT_OVER_LIMIT;

  Client(long id, Connection connection, Session session, Chunks buffers, long steadyMillis) {
    this.session = session;
    this.id = id;
    this.connection = connection;
    this.inbox = new Inbox(buffers);
    this.outbox = new Outbox(connection, buffers);
    this.replySurplus = new ReplySurplus(inbox, outbox);
    this.connectedMillis = steadyMillis;
    this.activeMillis = steadyMillis;
  }

  public long id() {
    return id;
  }

  public Connection connection() {
    return connection;
  }

  public Session session() {
    return session;
  }

  public Inbox inbox() {
    return inbox;
  }

  public Outbox outbox() {
    return outbox;
  }

  /** Whether its commands still run. */
  public boolean isOpen() {
    return stage == Stage.OPEN;
  }

  /** Whether it waits for anything. Its later requests wait too. */
  public boolean isBlocked() {
    return block != null;
  }

  public boolean isBlockedFor(Block.Reason reason) {
    return block != null && block.reason == reason;
  }

  /** Whether it waits for this server alone, and not for a key or for replicas. */
  public boolean isPostponed() {
    return isBlockedFor(Block.Reason.SERVER) || isBlockedFor(Block.Reason.PAUSE);
  }

  /** Notes whether much waits for it to be read. Runs whenever that has grown or shrunk. */
  void reviewReading(Time time) {
    if (!isBehind()) {
      behindSinceMillis = NOT_BEHIND;
    } else if (behindSinceMillis == NOT_BEHIND) {
      behindSinceMillis = time.runningMillis();
    }
  }

  private boolean isBehind() {
    return outbox.waitingBytes() >= NOTABLE_BYTES && !outbox.awaitsDisk();
  }

  /** For how long much has been waiting for it to be read; negative if little is. */
  public long behindMillis(long runningMillis) {
    if (!isBehind()) {
      return -1;
    }
    behindSinceMillis = behindSinceMillis == NOT_BEHIND ? runningMillis : behindSinceMillis;
    return runningMillis - behindSinceMillis;
  }

  /**
   * Its input could not be held. A primary's small command passes once the link is made again, but
   * a large one would fill the memory anew, and so counts as failed.
   */
  public void noteNoRoom(MemoryBudget budget) {
    if (inbox.heldBytes() > budget.mostBufferBytes()) {
      session.noteFault("OOM no room for a command, as " + budget.exhaustionCause());
    }
  }

  /** The request with which it waits for a key, if any. */
  public @Nullable Request blockedRequest() {
    return block == null || block.waiter == null ? null : block.waiter.request();
  }

  public boolean isClosed() {
    return stage == Stage.CLOSED;
  }

  /** Whether the engine has yet to attend to it. */
  public boolean isScheduled() {
    return scheduled;
  }

  /** When it connected, on the steady clock. */
  public long connectedMillis() {
    return connectedMillis;
  }

  /** When it last sent or read anything, on the steady clock. */
  public long activeMillis() {
    return activeMillis;
  }

  public void noteActivity(long steadyMillis) {
    activeMillis = steadyMillis;
  }

  public String lastCommand() {
    return lastCommand;
  }

  /** The number of commands that it has started. */
  public long commandCount() {
    return commandCount;
  }

  /** Notes what the client has sent, whether it runs or not. Null stands for an unknown command. */
  public void noteRequest(@Nullable String command) {
    lastCommand = command == null ? "NULL" : command;
  }

  public void countCommand() {
    commandCount++;
  }

  @Override
  public String toString() {
    return "id=" + id + " addr=" + connection.remoteAddress();
  }
}
