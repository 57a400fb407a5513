package dev.ebb.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Replies;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeedRestartTest extends FolderFixture {
  private void start(String appendOnly) {
    folder.start(
        "--appendonly", appendOnly, "--save", "", "--key-rule", "k* default-ttl 1s feed out 99999");
  }

  @ParameterizedTest
  @ValueSource(strings = {"yes", "no"})
  void everyKeyIsFedOnceThoughItLapsedWhileTheServerWasDown(String appendOnly) {
    start(appendOnly);
    folder.send("SET k1 v PX 10;SET k2 v;SET k3 v;PERSIST k3");
    folder.pass(Duration.ofMillis(11));
    folder.send("SAVE");
    Map<String, Object> before = folder.contents();

    start(appendOnly);
    assertThat(folder.contents()).isEqualTo(before);
    assertThat(Replies.map(folder.run("EBB.WHY k1"))).containsEntry("reason", "unknown");

    folder.close();
    folder.clock.advance(Duration.ofSeconds(5));
    start(appendOnly);
    assertThat(folder.send("XLEN out;EXISTS k1 k2 k3")).containsExactly(2L, 1L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"BGSAVE", "BGREWRITEAOF"})
  void aRunningSnapshotHasEachKeyOrItsEntryAndNeverBoth(String command) {
    String appendOnly = command.equals("BGSAVE") ? "no" : "yes";
    int keys = 20_000;
    start(appendOnly);
    folder.send(
        IntStream.range(0, keys)
            .mapToObj(i -> "SET k" + i + " v PX " + (1 + i % 100))
            .collect(Collectors.joining(";")));
    folder.pass(Duration.ofMillis(10));
    folder.clock.chargePerReading(Duration.ofNanos(10_000));

    folder.client.send(command + "\n");
    for (int turn = 0; turn < 10; turn++) {
      folder.clock.advance(Duration.ofMillis(2));
      folder.server.engine().turn();
    }
    assertThat(folder.server.state().persistence.snapshots.isBusy()).isTrue();
    assertThat(Long.parseLong(folder.info("feed_entries"))).isGreaterThan(keys / 10);
    folder.clock.chargePerReading(Duration.ZERO);
    folder.pass(Duration.ZERO);
    start(appendOnly);
    folder.pass(Duration.ofSeconds(1));

    assertThat(folder.send("XLEN out;DBSIZE")).containsExactly((long) keys, 1L);
  }
}
