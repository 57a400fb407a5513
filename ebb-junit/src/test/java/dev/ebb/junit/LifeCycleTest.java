package dev.ebb.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.ebb.config.EmbeddedConfig;
import dev.ebb.lifecycle.SteeredServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;
import redis.clients.jedis.Jedis;

/** Runs the classes below as a user's tests, and looks at what they were given. */
final class LifeCycleTest {
  static Events run(Class<?>... classes) {
    return EngineTestKit.engine("junit-jupiter")
        .selectors(
            Arrays.stream(classes)
                .map(DiscoverySelectors::selectClass)
                .toArray(DiscoverySelector[]::new))
        .execute()
        .allEvents();
  }

  private static void assertStopped(Ebb ebb) {
    assertThatIllegalStateException()
        .isThrownBy(() -> ebb.advance(Duration.ZERO))
        .withMessage("the server has stopped");
  }

  @EbbTest
  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  static class Outer {
    static Ebb shared;
    private final int portAtConstruction = shared.port();

    @Nested
    class Inner {
      private Ebb field;

      @Test
      void sharesTheServer(Ebb parameter) {
        assertThat(parameter.port()).isEqualTo(field.port()).isEqualTo(portAtConstruction);
      }
    }

    @Nested
    @EbbTest("hz 20")
    class InnerWithItsOwn {
      @Test
      void hasAnother(Ebb ebb) {
        assertThat(ebb.port()).isNotEqualTo(portAtConstruction);
      }
    }
  }

  @Test
  void aClassHasOneServerUntilItEnds() {
    run(Outer.class).assertStatistics(events -> events.failed(0).succeeded(6));
    assertStopped(Outer.shared);
  }

  @EbbTest
  abstract static class Base {
    static Ebb ebb;
    static long lastCount;

    @Test
    void countsTheConnections() {
      try (Jedis jedis = new Jedis(ebb.uri())) {
        lastCount = jedis.clientId();
      }
    }
  }

  static class First extends Base {}

  static class Second extends Base {}

  @Test
  void subclassesShareOneServerUntilTheRunEnds() {
    run(First.class);
    long alone = Base.lastCount;

    run(First.class, Second.class).assertStatistics(events -> events.failed(0));

    assertThat(Base.lastCount).isEqualTo(alone + 1);
    assertStopped(Base.ebb);
  }

  @EbbTest("maxmemory plenty")
  static class Mistaken extends Base {}

  @Test
  void aWrongDirectiveFailsTheClassAndIsNamed() {
    Events failed = run(Mistaken.class).failed();

    assertThat(failed.map(event -> event.getRequiredPayload(TestExecutionResult.class)))
        .singleElement()
        .asString()
        .contains("@EbbTest on Mistaken", "maxmemory", "plenty");
  }

  @Test
  void emptyingReachesTheAppendOnlyFile(@TempDir Path folder) {
    var config = new EmbeddedConfig();
    config.set("dir", folder.toString());
    config.set("appendonly", "yes");
    for (int run = 0; run < 2; run++) {
      var steered = new SteeredServer(config, false);
      try (var server = steered.server();
          Jedis jedis = new Jedis(server.uri())) {
        assertThat(jedis.dbSize()).isEqualTo(run);
        jedis.set("removed", "value");
        steered.reset(true);
        jedis.set("kept", "value");
      }
    }
  }
}
