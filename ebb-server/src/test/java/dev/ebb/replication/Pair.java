package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Cluster;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a primary with one replica that has synced. */
abstract class Pair {
  @TempDir Path root;
  Cluster cluster;
  Cluster.Node primary;
  Cluster.Node replica;

  @BeforeEach
  final void startPair() {
    cluster = new Cluster(root);
    primary = cluster.add();
    primary.run("SET old 1");
    replica = cluster.add().follow(primary);
  }

  @AfterEach
  final void stopAll() {
    cluster.close();
  }

  static Duration seconds(long count) {
    return Duration.ofSeconds(count);
  }

  final void assertAllEqual() {
    assertThat(cluster.nodes())
        .allSatisfy(node -> assertThat(node.contents()).isEqualTo(primary.contents()));
  }
}
