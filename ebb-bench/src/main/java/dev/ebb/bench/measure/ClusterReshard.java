package dev.ebb.bench.measure;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Node;
import dev.ebb.bench.session.Nodes;
import dev.ebb.bench.session.Session;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/**
 * Times {@code redis-cli --cluster reshard}, from a node with all slots to an empty one, and then
 * again with as many other slots. The first includes a JVM's compiling.
 */
final class ClusterReshard {
  private static final List<String> ROUNDS = List.of("first time", "second time");

  @Option(
      names = "--reshard-keys",
      paramLabel = "N",
      defaultValue = "1000000",
      converter = OptionTypes.Count.class,
      description = "Keys to move, each of two times.")
  int keyCount;

  @Option(
      names = "--reshard-slots",
      paramLabel = "N",
      defaultValue = "4096",
      converter = OptionTypes.Slots.class,
      description = "Slots that those keys lie in.")
  int slots;

  @Option(
      names = "--redis-cli",
      paramLabel = "PROGRAM",
      description = "The redis-cli that moves them.")
  String tool = "redis-cli";

  void measure(Nodes nodes, Table table) {
    Node source = nodes.startMember();
    Node target = nodes.startMember();
    nodes.form(List.of(source, target), 1);
    Session session = nodes.open(source.endpoint());
    Keys keys = session.keys('k');
    for (int round = 0; round < ROUNDS.size(); round++) {
      load(session, keys, round * slots);
      session.progress().stage("moving " + Table.count(slots) + " slots");
      long startMicros = session.clock().micros();
      move(source, target, nodes.folder().resolve("redis-cli.log"));
      double seconds = (session.clock().micros() - startMicros) / 1e6;
      long arrived = target.call("DBSIZE").number() - (long) round * keyCount;
      if (arrived != keyCount) {
        throw new BenchException(
            "the resharding moved %s of %s keys"
                .formatted(Table.count(arrived), Table.count(keyCount)));
      }
      table.row(
          "reshard %s keys, %s, s".formatted(Table.count(keyCount), ROUNDS.get(round)),
          Table.number(seconds, 1));
    }
  }

  /** The tool takes a node's lowest slots. */
  private void load(Session session, Keys keys, int firstSlot) {
    byte[] value = Keys.value(Measure.VALUE_BYTES);
    session.load(
        "loading " + Table.count(keyCount) + " keys",
        keyCount,
        i -> {
          long number = keys.issue();
          while (keys.slotOf(number) < firstSlot || keys.slotOf(number) >= firstSlot + slots) {
            number = keys.issue();
          }
          return Request.of("SET", keys.name(number), value, "EX", Measure.DAY_SECONDS);
        });
  }

  private void move(Node source, Node target, Path log) {
    var command =
        new ArrayList<>(List.of(tool, "--cluster", "reshard", source.endpoint().toString()));
    command.addAll(List.of("--cluster-from", source.id(), "--cluster-to", target.id()));
    command.addAll(List.of("--cluster-slots", "" + slots, "--cluster-yes"));
    Process process;
    try {
      process =
          new ProcessBuilder(command)
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
    } catch (IOException e) {
      throw new BenchException("cannot run " + tool + "; name it with --redis-cli", e);
    }
    try {
      if (process.waitFor() != 0) {
        throw new BenchException(tool + " failed: " + Node.lastLineOf(log));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BenchException("interrupted", e);
    } finally {
      process.destroyForcibly();
    }
  }
}
