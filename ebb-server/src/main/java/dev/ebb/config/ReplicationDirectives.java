package dev.ebb.config;

import static dev.ebb.config.ChoiceTypes.yesOrNo;
import static dev.ebb.config.Directive.Trait.IMMUTABLE;
import static dev.ebb.config.Directive.Trait.SECRET;
import static dev.ebb.config.NumberTypes.integer;
import static java.lang.Integer.MAX_VALUE;

import java.util.List;

/** The directives of primaries and replicas. Strings have one char for each byte. */
public final class ReplicationDirectives {
  static final Catalog.Builder DECLARED = PersistenceDirectives.DECLARED;

  public static final Directive<List<String>> REPLICAOF =
      DECLARED.add(
          "replicaof,slaveof",
          ListTypes.primary(),
          List.of(),
          "The primary to follow. While running, the command REPLICAOF changes it.",
          IMMUTABLE);

  public static final Directive<String> MASTERUSER =
      DECLARED.add(
          "masteruser,primaryuser",
          TextTypes.text(),
          "",
          "The user as whom a replica logs in; empty means the default one.",
          SECRET);

  public static final Directive<String> MASTERAUTH =
      DECLARED.add(
          "masterauth,primaryauth",
          TextTypes.text(),
          "",
          "The password with which a replica logs in.",
          SECRET);

  public static final Directive<Boolean> REPLICA_READ_ONLY =
      DECLARED.add(
          "replica-read-only,slave-read-only",
          yesOrNo(),
          true,
          "Refuse clients' writes on a replica.");

  public static final Directive<Boolean> REPLICA_SERVE_STALE_DATA =
      DECLARED.add(
          "replica-serve-stale-data,slave-serve-stale-data",
          yesOrNo(),
          true,
          "Go on answering reads while the link to the primary is down.");

  public static final Directive<Boolean> REPLICA_IGNORE_MAXMEMORY =
      DECLARED.add(
          "replica-ignore-maxmemory,slave-ignore-maxmemory",
          yesOrNo(),
          true,
          "Leave eviction to the primary.");

  public static final Directive<Integer> REPLICA_PRIORITY =
      DECLARED.add(
          "replica-priority,slave-priority",
          integer(0, MAX_VALUE),
          100,
          "Sentinel promotes the replica with the lowest, and never one with 0.");

  public static final Directive<Boolean> REPLICA_ANNOUNCED =
      DECLARED.add(
          "replica-announced", yesOrNo(), true, "Let Sentinel tell its clients of this replica.");

  public static final Directive<String> REPLICA_ANNOUNCE_IP =
      DECLARED.add(
          "replica-announce-ip,slave-announce-ip",
          TextTypes.text(),
          "",
          "The host under which the primary lists this replica; empty means the one it sees.");

  public static final Directive<Integer> REPLICA_ANNOUNCE_PORT =
      DECLARED.add(
          "replica-announce-port,slave-announce-port",
          integer(0, 65535),
          0,
          "The port under which the primary lists this replica; 0 means `port`.");

  public static final Directive<String> PROPAGATION_ERROR_BEHAVIOR =
      DECLARED.add(
          "propagation-error-behavior",
          ChoiceTypes.oneOf(List.of("ignore", "panic", "panic-on-replicas")),
          "ignore",
          "What a replica does when a command of its primary fails. With `ignore` it stays up, and [stops following](replication.md#a-replica-never-drifts); otherwise it exits.");

  public static final Directive<Long> REPL_BACKLOG_SIZE =
      DECLARED.add(
          "repl-backlog-size",
          NumberTypes.size(1),
          1L << 20,
          "How much of the stream is kept for replicas that come back.");

  public static final Directive<Long> REPL_BACKLOG_TTL =
      DECLARED.add(
          "repl-backlog-ttl",
          NumberTypes.longInteger(0, Long.MAX_VALUE),
          3600L,
          "Seconds without a replica after which a primary frees the backlog; 0 means never.");

  public static final Directive<Integer> REPL_TIMEOUT =
      DECLARED.add(
          "repl-timeout",
          integer(1, MAX_VALUE),
          60,
          "Seconds of silence after which either end drops the link.");

  public static final Directive<Integer> REPL_PING_REPLICA_PERIOD =
      DECLARED.add(
          "repl-ping-replica-period,repl-ping-slave-period",
          integer(1, MAX_VALUE),
          10,
          "Seconds between a primary's pings.");

  public static final Directive<Integer> MIN_REPLICAS_TO_WRITE =
      DECLARED.add(
          "min-replicas-to-write,min-slaves-to-write",
          integer(0, MAX_VALUE),
          0,
          "A primary refuses writes while fewer replicas than this are in touch.");

  public static final Directive<Integer> MIN_REPLICAS_MAX_LAG =
      DECLARED.add(
          "min-replicas-max-lag,min-slaves-max-lag",
          integer(0, MAX_VALUE),
          10,
          "Seconds since its last acknowledgement for which a replica counts as in touch; 0 turns the rule off.");

  public static final Directive<Integer> SHUTDOWN_TIMEOUT =
      DECLARED.add(
          "shutdown-timeout",
          integer(0, MAX_VALUE),
          10,
          "Seconds for which a shutdown waits for replicas to catch up.");

  private ReplicationDirectives() {}
}
