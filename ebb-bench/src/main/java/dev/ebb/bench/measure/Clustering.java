package dev.ebb.bench.measure;

import dev.ebb.bench.report.Progress;
import dev.ebb.bench.report.Table;
import dev.ebb.bench.session.Node;
import dev.ebb.bench.session.Nodes;
import dev.ebb.bench.session.Session;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Each part has new servers. */
@Command(
    name = "cluster",
    description = "What cluster mode costs, and how long a failover and a resharding take.")
public final class Clustering extends StartsServers {
  enum Part {
    SPEED,
    MEMORY,
    FAILOVER,
    RESHARD,
    SHARDS
  }

  @Option(
      names = "--parts",
      paramLabel = "PART",
      split = ",",
      defaultValue = "speed,memory,failover,reshard",
      description = "Any of speed, memory, failover, reshard and, for Ebb only, shards.")
  List<Part> parts = new ArrayList<>();

  @Option(
      names = "--memory-keys",
      paramLabel = "N",
      defaultValue = "10000000",
      converter = OptionTypes.Count.class,
      description = "Keys to load for the part memory.")
  int memoryKeys;

  @Option(
      names = "--settle",
      paramLabel = "SECONDS",
      defaultValue = "2",
      converter = OptionTypes.Seconds.class,
      description = "Pause before memory is read.")
  long settleMillis;

  @Mixin ClusterSpeed speed = new ClusterSpeed();
  @Mixin ClusterFailover failover = new ClusterFailover();
  @Mixin ClusterReshard reshard = new ClusterReshard();

  @Override
  Table measure(Progress progress) {
    var table = new Table("cluster", "value");
    for (Part part : EnumSet.copyOf(parts)) {
      try (Nodes nodes = nodes(progress)) {
        switch (part) {
          case SPEED -> speed.compareWithLone(nodes, table);
          case MEMORY -> compareMemory(nodes, table);
          case FAILOVER -> failover.measure(nodes, progress, table);
          case RESHARD -> reshard.measure(nodes, table);
          case SHARDS -> speed.compareShards(nodes, table);
        }
      }
    }
    return table;
  }

  private void compareMemory(Nodes nodes, Table table) {
    weigh(nodes, nodes.startLone(), "lone", table);
    weigh(nodes, nodes.startOwnerOfAll(), "node", table);
  }

  private void weigh(Nodes nodes, Node node, String label, Table table) {
    try (node) {
      Session session = nodes.open(node.endpoint());
      Measure.loadLongLived(session, memoryKeys);
      session.clock().sleep(settleMillis);
      long held = Measure.requireKept(session, memoryKeys, "--memory-keys");
      table.row(
          "resident bytes per key, " + label, Table.number(session.residentBytes() / held, 1));
      table.row("used_memory bytes per key, " + label, Table.number(session.usedBytes() / held, 1));
    }
  }
}
