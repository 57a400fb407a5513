package dev.ebb.bench.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.bench.client.Connection;
import dev.ebb.bench.client.Request;
import dev.ebb.bench.testing.Redis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class SessionTest {
  @RegisterExtension final Redis redis = new Redis();

  @Test
  void aRestartReturnsWhenTheSavedKeysAreBack() {
    try (Session session = redis.session()) {
      session.connection().call("SET", session.keys('k').next(), "saved");
      session.connection().call("SAVE");
      session.connection().call("SET", session.keys('k').next(), "lost");

      assertThat(session.restart(redis.startCommand())).isPositive();
      assertThat(session.keysHeld()).isOne();
    } finally {
      try (Connection connection = Connection.open(redis.endpoint())) {
        connection.callUntilClosed("SHUTDOWN", "NOSAVE");
      }
    }
  }

  @Test
  void closingDeletesOnlyTheSessionsKeys() {
    try (Session session = redis.session()) {
      Keys keys = session.keys('k');
      session.load("loading", 1_234, i -> Request.of("SET", keys.next(), "v"));
      redis.call("SET", "written meanwhile", "v");
      assertThat(session.keysHeld()).isEqualTo(1_235);
    }

    assertThat(redis.call("DBSIZE").number()).isEqualTo(1);
    assertThat(redis.call("GET", "written meanwhile").text()).isEqualTo("v");
  }

  @Test
  void interruptedSessionStillCleansUp() {
    try (Session session = redis.session("hz")) {
      session.configure("hz", 20);
      session.configure("hz", 30);
      session.connection().call("SET", session.keys('k').next(), "v");
      Thread.currentThread().interrupt();
      assertThatThrownBy(session::keysHeld).hasMessage("interrupted");
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(redis.directive("hz")).isEqualTo("10");
    assertThat(redis.call("DBSIZE").number()).isZero();
  }

  @Test
  void settingsThatCannotBeRestoredAreNamed() {
    Session session = redis.session("hz");
    session.configure("hz", 20);
    redis.call("CONFIG", "SET", "requirepass", "changed");

    assertThatThrownBy(session::close)
        .hasMessageStartingWith("could not clean up")
        .hasMessageEndingWith("hz was '10'");
  }
}
