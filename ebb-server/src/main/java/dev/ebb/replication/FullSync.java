package dev.ebb.replication;

import dev.ebb.disk.IoQueue;
import dev.ebb.persistence.SnapshotOrder;
import dev.ebb.store.bytes.Bytes;
import java.io.EOFException;
import java.io.IOException;
import java.lang.annotation.Target;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A snapshot for replicas. It goes to a file first, so that no replica's socket can hold it back,
 * and the file goes when the last of them is done with it.
 */
final class FullSync implements SnapshotOrder {
  private static final Logger LOG = LoggerFactory.getLogger(FullSync.class);

  private final Surroundings server;
  private final ReplicationBacklog backlog;
  private final IoQueue ioQueue;
  private final Path file;
  private final List<Replica> members = new ArrayList<>();
  private long offset = Replica.NOWHERE;
  private final int era;
  private long fileBytes = -1;
  private boolean failed;
  private @Nullable FileChannel channel;

  FullSync(Surroundings server, ReplicationBacklog backlog, IoQueue ioQueue) {
    this.server = server;
    this.backlog = backlog;
    this.ioQueue = ioQueue;
    this.file = server.newTemporaryFile();
    this.era = backlog.era();
    server.persistence().snapshots.order(this);
  }

  /** The backlog holds all since the snapshot for as long as a member waits for it. */
  boolean isJoinable() {
    return !members.isEmpty()
        && !failed
        && fileBytes < 0
        && era == backlog.era()
        && offset >= backlog.start();
  }

  void join(Replica replica) {
    members.add(replica);
    replica.sync = this;
    if (offset != Replica.NOWHERE) {
      announceTo(replica);
    }
  }

  void leave(Replica replica) {
    members.remove(replica);
    replica.sync = null;
    replica.upload = null;
    if (members.isEmpty()) {
      server.persistence().snapshots.cancel(this);
      ioQueue.tidy(this::delete);
    }
  }

  private void delete() throws IOException {
    if (channel != null) {
      channel.close();
    }
    server.persistence().disk.delete(file);
  }

  @Override
  public Target begin() {
    server.effects().restart();
    offset = backlog.offset();
    members.forEach(this::announceTo);
    return new Target(file, Syncs.NEVER, null, false);
  }

  private void announceTo(Replica replica) {
    replica.position = offset;
    if (!replica.plain) {
      server.output().stream(
          replica.client, Bytes.ofLatin1("+FULLRESYNC " + backlog.id() + " " + offset + "\r\n"));
    }
  }

  @Override
  public void succeeded(long size) {
    fileBytes = size;
    for (Replica replica : members) {
      replica.stage = Replica.Stage.SEND_BULK;
      replica.aliveMillis = server.time().runningMillis();
      replica.upload = new Upload(this, size, ioQueue);
      server.output().stream(replica.client, Bytes.ofLatin1("$" + size + "\r\n"));
    }
  }

  /** Runs on the I/O thread. */
  void read(ByteBuffer piece, long position) throws IOException {
    if (channel == null) {
      channel = FileChannel.open(file);
    }
    if (channel.read(piece, position) < 0) {
      throw new EOFException("the file has shrunk");
    }
  }

  @Override
  public void failed(String cause) {
    failed = true;
    LOG.warn("The snapshot for replicas in {} has failed: {}", file, cause);
    members.forEach(replica -> server.clients().close(replica.client));
  }
}
