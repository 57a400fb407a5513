package dev.ebb.bench.session;

import dev.ebb.bench.client.BenchException;
import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Endpoint;
import dev.ebb.bench.report.Progress;
import dev.ebb.store.bytes.HashSlots;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** Starts servers with the user's command, on consecutive ports and in folders of their own. */
public final class Nodes implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final int BUS_OFFSET = 10_000;
  private static final int BIND_TRIES = 100;
  private static final long BIND_PAUSE_NANOS = 20_000_000;

  private final String command;
  private final Progress progress;
  private final Path folder;
  private final List<Node> nodes = new ArrayList<>();
  private final List<Session> sessions = new ArrayList<>();
  private int nextPort;

  /** {@code command} is for a shell, and gets a server's directives as further arguments. */
  public Nodes(String command, int firstPort, Progress progress) {
    this.command = command;
    this.nextPort = firstPort;
    this.progress = progress;
    try {
      folder = Files.createTempDirectory("ebb-bench");
    } catch (IOException e) {
      throw new BenchException("cannot make a temporary folder: " + e.getMessage(), e);
    }
  }

  public Path folder() {
    return folder;
  }

  public Node startLone(String... flags) {
    return start(1, List.of(flags));
  }

  /** A lone server of another kind. */
  public Node startOther(String otherCommand) {
    return start(otherCommand, 1, List.of());
  }

  /** A node that knows no other, and has no slot. */
  public Node startMember(String... flags) {
    return start(
        1, Stream.concat(Stream.of("--cluster-enabled", "yes"), Stream.of(flags)).toList());
  }

  /** A node that is a whole cluster. */
  public Node startOwnerOfAll() {
    Node node = startMember();
    form(List.of(node), 1);
    return node;
  }

  /** One process of Ebb with so many nodes. Returns the first, when it serves keys. */
  public Node startShards(int count) {
    Node first = start(count, List.of("--shards", "" + count));
    for (int i = 0; i < count; i++) {
      var shard = new Endpoint(HOST, first.endpoint().port() + i, null);
      first.await("form its cluster", () -> servesKeys(shard));
    }
    return first;
  }

  private Node start(int ports, List<String> flags) {
    return start(command, ports, flags);
  }

  private Node start(String command, int ports, List<String> flags) {
    int port = nextPort;
    for (; nextPort < port + ports; nextPort++) {
      requireFree(nextPort);
      requireFree(nextPort + BUS_OFFSET);
    }
    Path own = folder.resolve("" + port);
    try {
      Files.createDirectory(own);
    } catch (IOException e) {
      throw new BenchException("cannot make " + own + ": " + e.getMessage(), e);
    }
    var words = new ArrayList<>(List.of("sh", "-c", command.strip() + " \"$@\"", "sh"));
    words.addAll(List.of("--bind", HOST, "--port", "" + port, "--dir", own.toString()));
    words.addAll(List.of("--save", ""));
    words.addAll(flags);
    var node = new Node(words, new Endpoint(HOST, port, null), own.resolve("log"));
    nodes.add(node);
    progress.stage("starting a server on port " + port);
    node.start();
    return node;
  }

  /**
   * Or else somebody's server would be taken for the one that was started. The kernel closes the
   * sockets of io_uring a moment after their process has ended.
   */
  static void requireFree(int port) {
    for (int tries = 1; ; tries++) {
      try {
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        return;
      } catch (IOException | IllegalArgumentException e) {
        if (tries == BIND_TRIES) {
          throw new BenchException("port " + port + " is not free; give another --port", e);
        }
        LockSupport.parkNanos(BIND_PAUSE_NANOS);
      }
    }
  }

  /** Makes a cluster of new nodes. The first {@code owners} share the slots, in their order. */
  public void form(List<Node> members, int owners) {
    for (int i = 0; i < members.size(); i++) {
      Node node = members.get(i);
      node.call("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
      if (i < owners) {
        int end = HashSlots.COUNT * (i + 1) / owners;
        node.call("CLUSTER", "ADDSLOTSRANGE", HashSlots.COUNT * i / owners, end - 1);
      }
      for (Node earlier : members.subList(0, i)) {
        node.call("CLUSTER", "MEET", HOST, earlier.endpoint().port());
      }
    }
    awaitCalm(members, 0);
  }

  /** Returns when each node serves keys, and sees all others alive, so many of them as replicas. */
  public void awaitCalm(List<Node> members, int replicas) {
    for (Node node : members) {
      node.await(
          "agree with its cluster",
          () -> {
            List<String> flags =
                node.call("CLUSTER", "NODES")
                    .text()
                    .lines()
                    .map(line -> line.split(" ", -1)[2].replace("myself,", ""))
                    .toList();
            return Collections.frequency(flags, "slave") == replicas
                && Collections.frequency(flags, "master") == members.size() - replicas
                && servesKeys(node.endpoint());
          });
    }
  }

  private static boolean servesKeys(Endpoint endpoint) {
    try (Connection connection = Connection.open(endpoint)) {
      return connection.call("CLUSTER", "INFO").text().contains("cluster_state:ok");
    }
  }

  /** A session with one of these servers. It ends with them, and needs no clean-up. */
  public Session open(Endpoint endpoint) {
    return open(endpoint, List.of());
  }

  /** The same, for a measure that changes these directives. */
  public Session open(Endpoint endpoint, List<String> directives) {
    var session = new Session(endpoint, directives, false, progress);
    sessions.add(session);
    return session;
  }

  @Override
  public void close() {
    sessions.forEach(Session::disconnect);
    nodes.forEach(Node::close);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new BenchException("cannot remove " + folder + ": " + e.getMessage(), e);
    }
  }
}
