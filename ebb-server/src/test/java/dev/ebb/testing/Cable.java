package dev.ebb.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ebb.client.Client;
import dev.ebb.client.Connection;
import dev.ebb.eventloop.ClientService;
import dev.ebb.store.bytes.Bytes;
import java.util.function.Function;

/** A connection between two servers on the test's thread. It holds as much as a socket might. */
public final class Cable {
  /** The server at one end. */
  public interface Host {
    ClientService clients();

    int port();

    /** Whether nothing that is sent to it arrives for now. */
    boolean isDeaf();
  }

  private static final int CAPACITY = 128 << 10;

  private final End dialing;
  private final End dialed;
  private boolean cut;

  public Cable(Host from, Function<Connection, Client> onConnection, Host to) {
    dialing = new End(from);
    dialed = new End(to);
    dialed.client = to.clients().connected(dialed);
    dialing.client = onConnection.apply(dialing);
  }

  public boolean joins(Host node) {
    return dialing.node == node || dialed.node == node;
  }

  /** What the primary has sent, and the replica has not yet received. It may be changed. */
  public StringBuilder toReplica() {
    return dialed.sent;
  }

  public boolean carry(int bytes) {
    if (cut) {
      return false;
    }
    boolean moved = dialing.carryTo(dialed, bytes);
    moved |= dialed.carryTo(dialing, bytes);
    if (dialing.hasClosed(dialed) || dialed.hasClosed(dialing)) {
      cut();
    }
    return moved || cut;
  }

  public void cut() {
    if (!cut) {
      cut = true;
      dialing.service().disconnected(dialing.client);
      dialed.service().disconnected(dialed.client);
    }
  }

  public boolean isCut() {
    return cut;
  }

  private final class End implements Connection {
    final Host node;
    final StringBuilder sent = new StringBuilder();
    Client client;
    boolean closed;
    boolean paused;

    End(Host node) {
      this.node = node;
    }

    ClientService service() {
      return node.clients();
    }

    boolean carryTo(End other, int most) {
      int count = other.node.isDeaf() || other.paused ? 0 : Math.min(most, sent.length());
      if (count > 0) {
        other.service().received(other.client, Bytes.ofLatin1(sent.substring(0, count)));
        sent.delete(0, count);
        service().drained(client);
      }
      return count > 0;
    }

    boolean hasClosed(End other) {
      return closed && sent.isEmpty() && !other.node.isDeaf();
    }

    @Override
    public String remoteAddress() {
      return "127.0.0.1:50000";
    }

    @Override
    public String localAddress() {
      return "127.0.0.1:" + node.port();
    }

    @Override
    public boolean isLoopback() {
      return true;
    }

    @Override
    public int room() {
      return cut ? CAPACITY : Math.max(0, CAPACITY - sent.length());
    }

    @Override
    public void write(byte[] array, int offset, int count) {
      sent.append(new String(array, offset, count, ISO_8859_1));
    }

    @Override
    public void flush() {}

    @Override
    public long unsentBytes() {
      return 0;
    }

    @Override
    public void pauseReading(boolean paused) {
      this.paused = paused;
    }

    @Override
    public void closeWhenSent() {
      closed = true;
    }

    @Override
    public void closeNow() {
      closed = true;
      sent.setLength(0);
    }
  }
}
