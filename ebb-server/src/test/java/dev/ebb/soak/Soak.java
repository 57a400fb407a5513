package dev.ebb.soak;

import static dev.ebb.testing.Resp.encode;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.config.Config;
import dev.ebb.differential.Workload;
import dev.ebb.lifecycle.Server;
import dev.ebb.net.Transport;
import dev.ebb.testing.Contents;
import dev.ebb.testing.Eventually;
import dev.ebb.testing.Peer;
import dev.ebb.testing.Replies;
import dev.ebb.testing.SocketClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Runs a primary, a replica and a cluster under every kind of work, and checks what a long run can
 * show. Arguments: the minutes, and an empty folder.
 */
public final class Soak implements InstantSource {
  private static final long MAXMEMORY = 64 << 20;
  private static final long FREE_PAGE_ALLOWANCE = 16 << 20;
  private static final int[] VALUE_SIZES = {40, 3000, 200, 20_000, 900};
  private static final int ROUNDS_PER_SIZE = 150;
  private static final int BYTES_PER_ROUND = 512 << 10;
  private static final Duration REST = Duration.ofMillis(100);

  private final Workload workload = new Workload(1);
  private final SplittableRandom random = new SplittableRandom(1);
  private volatile long skewMillis;
  private volatile Instant frozen;

  @Override
  public Instant instant() {
    return frozen != null ? frozen : Instant.now().plusMillis(skewMillis);
  }

  public static void main(String[] arguments) throws Exception {
    Logger.getLogger("").setLevel(Level.WARNING);
    new Soak().run(Integer.parseInt(arguments[0]), Path.of(arguments[1]));
  }

  private Server start(Path folder, String flags) throws Exception {
    List<String> all = new ArrayList<>(List.of(flags.split(" ", -1)));
    all.addAll(List.of("--bind", Peer.HOST, "--port", "0", "--proto-max-bulk-len", "1mb"));
    all.addAll(List.of("--dir", Files.createDirectory(folder).toString()));
    return Server.start(Config.fromArguments(all), this, Transport.best());
  }

  private void run(int minutes, Path folder) throws Exception {
    String limit = "--maxmemory " + MAXMEMORY + " --maxmemory-policy allkeys-adaptive";
    try (Server primary = start(folder.resolve("primary"), limit + " --appendonly yes");
        Server replica =
            start(folder.resolve("replica"), "--replicaof 127.0.0.1 " + primary.port());
        Server cluster = start(folder.resolve("cluster"), MovingSlots.FLAGS);
        SocketClient ofPrimary = new SocketClient(primary.port());
        SocketClient ofReplica = new SocketClient(replica.port());
        SocketClient firstShard = new SocketClient(cluster.port());
        SocketClient secondShard = new SocketClient(cluster.uris().get(1).getPort())) {
      var slots =
          new MovingSlots(
              cluster.uris().stream().map(URI::getPort).toList(), List.of(firstShard, secondShard));
      List<Long> residentBytes = new ArrayList<>();
      int round = 0;
      for (int minute = 1; minute <= minutes; minute++) {
        long mostResident = 0;
        long mostMapped = 0;
        for (long start = System.nanoTime(); System.nanoTime() - start < 60e9; round++) {
          work(primary.port(), round);
          slots.work();
          Map<String, String> info = info(ofPrimary);
          mostResident = Math.max(mostResident, Long.parseLong(info.get("used_memory_rss")));
          mostMapped = Math.max(mostMapped, Long.parseLong(info.get("mem_mapped")));
          LockSupport.parkNanos(REST.toNanos());
        }
        Map<String, String> info = info(ofPrimary);
        System.out.printf(
            "minute %d: process %d MB, primary's blocks %d MB; %s commands, %s evicted, %s expired, %s compressed%n",
            minute,
            mostResident >> 20,
            mostMapped >> 20,
            info.get("total_commands_processed"),
            info.get("evicted_keys"),
            info.get("expired_keys"),
            info.get("compressed_values"));
        residentBytes.add(mostResident);
      }
      checkEqual(ofPrimary, ofReplica);
      for (SocketClient server : List.of(ofPrimary, firstShard, secondShard)) {
        assertThat(Long.parseLong(info(server).get("compression_cpu_milliseconds"))).isPositive();
      }
      checkEmpties(ofPrimary, ofReplica);
      checkEmpties(firstShard);
      checkEmpties(secondShard);
      assertThat(Collections.max(residentBytes.subList(minutes / 2, minutes)))
          .as("resident memory in the second half")
          .isLessThan(Collections.max(residentBytes.subList(0, (minutes + 1) / 2)) * 11 / 10);
      System.out.println(
          "The replica is equal, no moved key is lost, memory is flat, and a flush frees all.");
    }
  }

  /** One client comes, works and goes. */
  private void work(int port, int round) throws IOException {
    try (SocketClient client = new SocketClient(port)) {
      writeBulk(client, VALUE_SIZES[round / ROUNDS_PER_SIZE % VALUE_SIZES.length]);
      for (int i = 0; i < 50; i++) {
        for (List<String> request : workload.next()) {
          if (!request.get(0).startsWith("FLUSH")) {
            assertThat(String.valueOf(client.run(request.toArray())))
                .doesNotContain("internal error");
          }
        }
      }
      if (round % 100 == 99) {
        client.run(random.nextBoolean() ? "BGSAVE" : "BGREWRITEAOF");
      }
      if (round % 130 == 129) {
        skewMillis = random.nextLong(-60_000, 60_000);
      }
    }
  }

  private void writeBulk(SocketClient client, int size) throws IOException {
    String value = "v".repeat(size);
    int count = Math.min(1000, BYTES_PER_ROUND / size);
    StringBuilder requests = new StringBuilder();
    for (int i = 0; i < count; i++) {
      int number = random.nextInt(1_000_000);
      int type = number % 10;
      String key = "bulk:" + (type < 5 ? number : type + ":" + number / 10 % 100);
      requests.append(
          switch (type) {
            case 5 -> encode("RPUSH", key, value);
            case 6 -> encode("SADD", key, number + value);
            case 7 -> encode("HSETEX", key, "EX", 1 + number % 97, "FIELDS", 1, number, value);
            case 8 -> encode("ZADD", key, number, number + value);
            case 9 -> encode("XADD", key, "*", "field", value);
            default -> encode("SET", key, value);
          });
      requests.append(encode("PEXPIRE", key, random.nextInt(5) == 0 && type < 5 ? 200 : 600_000));
    }
    client.send(requests.toString());
    for (int i = 0; i < 2 * count; i++) {
      assertThat(String.valueOf(client.read())).doesNotContain("type=-");
    }
  }

  private void checkEqual(SocketClient primary, SocketClient replica) throws IOException {
    frozen = instant();
    primary.run("SET", "last", "write");
    Eventually.holds(() -> assertThat(primary.run("WAIT", 1, 100)).isEqualTo(1L));
    assertThat(info(replica)).containsEntry("replica_failed_commands", "0");
    assertThat(info(primary)).containsEntry("sync_full", "1");
    Eventually.holds(
        () ->
            assertThat(Contents.differences(Contents.of(replica), Contents.of(primary)).keySet())
                .isEmpty());
  }

  private void checkEmpties(SocketClient... primaryAndReplicas) throws IOException {
    frozen = null;
    primaryAndReplicas[0].run("FLUSHALL");
    for (SocketClient server : primaryAndReplicas) {
      Eventually.holds(
          () -> {
            Map<String, String> info = info(server);
            assertThat(info).containsEntry("used_memory", "0");
            assertThat(Long.parseLong(info.get("mem_mapped"))).isLessThan(FREE_PAGE_ALLOWANCE);
          });
    }
  }

  private static Map<String, String> info(SocketClient client) throws IOException {
    return Replies.infoFields(client.run("INFO"));
  }
}
