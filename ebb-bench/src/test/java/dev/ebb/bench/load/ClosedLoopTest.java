package dev.ebb.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.bench.session.Keys;
import dev.ebb.bench.session.Session;
import dev.ebb.bench.testing.Redis;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClosedLoopTest {
  @RegisterExtension final Redis redis = new Redis();

  @Test
  void countsWhatTheServerCountsEvenWhenPipelinesExceedTheSocketBuffers() {
    try (Session session = redis.session()) {
      Keys keys = session.keys('k');
      keys.issue();
      byte[] value = Keys.value(500_000);
      var connections = List.of(session.connect(), session.connect());

      long writes = ClosedLoop.run(connections, Workload.overwrite(keys, value, 3_600), 32, 1);
      long hitsBefore = redis.stat("keyspace_hits");
      long reads = ClosedLoop.run(connections, Workload.get(keys, value), 4, 50);

      assertThat(session.connection().info("commandstats").fields().get("cmdstat_set"))
          .startsWith("calls=" + writes + ",");
      assertThat(reads).isPositive().isEqualTo(redis.stat("keyspace_hits") - hitsBefore);
    }
  }

  @Test
  void freshKeysAreAllDifferentAndHaveATtl() {
    try (Session session = redis.session()) {
      long writes =
          ClosedLoop.run(List.of(session.connect()), Workload.fresh(session.keys('f')), 32, 20);

      var info = session.connection().info("everything");
      assertThat(info.keyCount() + (long) info.number("expired_keys")).isEqualTo(writes);
      assertThat(redis.call("PTTL", session.keys('f').name(0)).number())
          .isNotEqualTo(-1)
          .isLessThan(1_000);
    }
  }

  @Test
  void wrongReplyEndsTheRun() {
    try (Session session = redis.session()) {
      Keys keys = session.keys('k');
      redis.call("SET", keys.next(), "vvxv");
      Workload get = Workload.get(keys, Keys.value(4));

      assertThatThrownBy(() -> ClosedLoop.run(List.of(session.connect()), get, 2, 1))
          .hasMessage("wrong reply to GET, from 'xv' on");
    }
  }
}
