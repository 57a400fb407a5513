package dev.ebb.commands.server.info;

import dev.ebb.config.ReplicationDirectives;
import dev.ebb.dispatch.ServerState;
import dev.ebb.replication.PrimaryLink;
import dev.ebb.replication.Replica;
import dev.ebb.replication.Replication;
import dev.ebb.replication.ReplicationBacklog;
import dev.ebb.text.Words;
import java.util.List;

/** INFO replication, by which Sentinel steers. Redis counts the places in its backlog from 1. */
final class ReplicationSection {
  private ReplicationSection() {}

  static void write(ServerState server, Fields fields) {
    Replication replication = server.replication;
    PrimaryLink link = replication.link();
    fields.add("role", link == null ? "master" : "slave");
    if (link != null) {
      link(link, replication, fields);
      // Sentinel never promotes priority 0. An empty primary would wipe the other replicas.
      int priority = server.config.get(ReplicationDirectives.REPLICA_PRIORITY);
      fields.add("slave_priority", replication.divergence.hasDiverged() ? 0 : priority);
      fields.addFlag("slave_read_only", server.config.get(ReplicationDirectives.REPLICA_READ_ONLY));
      fields.addFlag(
          "replica_announced", server.config.get(ReplicationDirectives.REPLICA_ANNOUNCED));
    }
    fields.add("replica_failed_commands", replication.divergence.count());
    fields.addChoice("replica_diverged", replication.divergence.state());
    if (replication.divergence.hasDiverged()) {
      fields.add("replica_last_error", replication.divergence.lastError());
    }
    replicas(server, fields);
    fields.addChoice("master_failover_state", replication.failover.state());
    backlog(replication, fields);
  }

  private static void link(PrimaryLink link, Replication replication, Fields fields) {
    fields.add("master_host", link.address().host());
    fields.add("master_port", link.address().port());
    fields.add("master_link_status", link.isUp() ? "up" : "down");
    fields.add("master_last_io_seconds_ago", link.isUp() ? link.silentSeconds() : -1);
    fields.addFlag("master_sync_in_progress", link.isSyncing());
    // Sentinel prefers the highest offset, and that of discarded data must not count.
    boolean hasData = replication.backlog.isRecording();
    fields.add("slave_read_repl_offset", hasData ? link.receivedOffset() : 1);
    fields.add("slave_repl_offset", hasData ? replication.offset() : 1);
    if (link.isSyncing()) {
      fields.add("master_sync_total_bytes", link.snapshotBytes());
      fields.add("master_sync_read_bytes", link.downloadedBytes());
      fields.add("master_sync_last_io_seconds_ago", link.silentSeconds());
    }
    if (!link.isUp()) {
      fields.add("master_link_down_since_seconds", link.downSeconds());
    }
  }

  private static void replicas(ServerState server, Fields fields) {
    List<Replica> replicas = server.replication.replicas.all();
    fields.add("connected_slaves", replicas.size());
    if (server.replication.needsReplicas()) {
      fields.add("min_slaves_good_slaves", server.replication.replicas.countInTouch());
    }
    for (int i = 0; i < replicas.size(); i++) {
      Replica replica = replicas.get(i);
      fields.add(
          "slave" + i,
          String.join(
              ",",
              "ip=" + replica.address().host(),
              "port=" + replica.address().port(),
              "state=" + Words.lowerCase(replica.stage()),
              "offset=" + replica.acknowledged(),
              "lag=" + replica.lagSeconds(server.time)));
    }
  }

  private static void backlog(Replication replication, Fields fields) {
    ReplicationBacklog backlog = replication.backlog;
    fields.add("master_replid", backlog.id());
    fields.add("master_replid2", backlog.formerId());
    fields.add("master_repl_offset", replication.offset());
    fields.add("second_repl_offset", backlog.formerEnd() < 0 ? -1 : backlog.formerEnd() + 1);
    fields.addFlag("repl_backlog_active", backlog.isRecording());
    fields.add("repl_backlog_size", replication.backlogBytes());
    fields.add("repl_backlog_first_byte_offset", backlog.isRecording() ? backlog.start() + 1 : 0);
    fields.add("repl_backlog_histlen", backlog.offset() - backlog.start());
  }
}
