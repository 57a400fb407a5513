package dev.ebb.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.client.Client;
import dev.ebb.client.Connection;
import dev.ebb.engine.ClientService;
import dev.ebb.store.memory.BlockSource;
import dev.ebb.testing.Contents;
import dev.ebb.testing.ManualClock;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.SimulatedDisk;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Servers on the test's thread, joined by cables that a test can delay, damage and cut. */
final class Cluster implements AutoCloseable {
  private static final int FIRST_PORT = 7000;

  private final Path root;
  private final List<Node> nodes = new ArrayList<>();
  private final List<Cable> cables = new ArrayList<>();
  private int starts;

  Cluster(Path root) {
    this.root = root;
  }

  /** One server, which keeps its port, folder and clock across restarts. */
  final class Node implements Cable.Host {
    final int port = FIRST_PORT + nodes.size();
    final ManualClock clock = new ManualClock();
    final Path folder = root.resolve("node" + port);
    SimulatedDisk disk;
    TestServer server;
    TestClient client;
    int dials;

    /** While set, nothing that is sent to it arrives, and it refuses new connections. */
    boolean deaf;

    /** The ceiling of the next start. */
    long ceilingBytes = 512 << 20;

    /** Where the next start takes its memory from. */
    BlockSource blocks = BlockSource.forThisJvm();

    Node start(String... flags) {
      stop();
      assertThat(folder.toFile().mkdirs() || Files.isDirectory(folder)).isTrue();
      disk = new SimulatedDisk();
      String[] all =
          Stream.concat(Stream.of("--dir", folder.toString(), "--save", ""), Stream.of(flags))
              .toArray(String[]::new);
      var setting = new TestServer.Setting(clock, disk, this::dial, ++starts, ceilingBytes, blocks);
      server = new TestServer(setting, all);
      server.state().listensOn(port);
      client = server.connect();
      return this;
    }

    @Override
    public ClientService clients() {
      return server.engine().clients();
    }

    @Override
    public int port() {
      return port;
    }

    @Override
    public boolean isDeaf() {
      return deaf;
    }

    private void dial(
        InetSocketAddress address,
        Function<Connection, Client> onConnection,
        Consumer<String> onFailure) {
      dials++;
      Node target =
          nodes.stream().filter(node -> node.port == address.getPort()).findFirst().orElse(null);
      if (target == null || target.server == null || target.deaf) {
        onFailure.accept("Connection refused");
      } else {
        cables.add(new Cable(this, onConnection, target));
      }
    }

    void stop() {
      if (server != null) {
        cut();
        disk.release();
        server.close();
        server = null;
      }
    }

    void cut() {
      List.copyOf(cables).stream().filter(cable -> cable.joins(this)).forEach(Cable::cut);
    }

    /** Sends inline commands, lets all servers settle, and returns the replies. */
    List<Object> send(String commands) {
      client.send(commands.replace(";", "\n") + "\n");
      settle();
      return client.replies();
    }

    Object run(String command) {
      List<Object> replies = send(command);
      assertThat(replies).hasSize(1);
      return replies.get(0);
    }

    Node follow(Node primary) {
      assertThat(run("REPLICAOF 127.0.0.1 " + primary.port)).isEqualTo(Resp.OK);
      return this;
    }

    String info(String field) {
      return Replies.infoFields(aside(other -> other.run("INFO"))).get(field);
    }

    Map<String, Object> contents() {
      return aside(other -> Contents.of(other::run));
    }

    private <T> T aside(Function<TestClient, T> action) {
      TestClient other = server.connect();
      T result = action.apply(other);
      other.disconnect();
      return result;
    }
  }

  Node add(String... flags) {
    Node node = new Node();
    nodes.add(node);
    return node.start(flags);
  }

  List<Node> nodes() {
    return nodes;
  }

  Cable lastCable() {
    return cables.get(cables.size() - 1);
  }

  /**
   * Lets every server work, and carries up to this many bytes each way. Returns whether any moved.
   */
  boolean step(int bytes) {
    for (Node node : nodes) {
      if (node.server != null && !node.server.state().isShuttingDown()) {
        node.server.advance(Duration.ZERO);
      }
    }
    boolean moved = false;
    for (Cable cable : List.copyOf(cables)) {
      moved |= cable.carry(bytes);
    }
    cables.removeIf(Cable::isCut);
    return moved;
  }

  void settle() {
    boolean moved = true;
    while (moved) {
      moved = step(Integer.MAX_VALUE);
    }
  }

  void moveClocks(Duration duration) {
    nodes.forEach(node -> node.clock.advance(duration));
  }

  /** Lets time pass, in steps of the housekeeping's period. */
  void pass(Duration duration) {
    for (long left = duration.toMillis(); left > 0; left -= 100) {
      moveClocks(Duration.ofMillis(Math.min(100, left)));
      settle();
    }
  }

  @Override
  public void close() {
    nodes.forEach(Node::stop);
  }
}
