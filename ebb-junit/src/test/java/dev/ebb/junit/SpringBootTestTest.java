package dev.ebb.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.platform.testkit.engine.Events;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** Runs the classes below as a user's tests. */
final class SpringBootTestTest {
  @SpringBootConfiguration
  @ImportAutoConfiguration(RedisAutoConfiguration.class)
  static class Application {
    @Bean
    ApplicationRunner makeGroup(StringRedisTemplate redis) {
      return arguments -> redis.opsForStream().createGroup("orders", "workers");
    }

    @Bean
    Clock clock(Ebb ebb) {
      return ebb.clock();
    }
  }

  private static void assertPass(int tests, Class<?>... classes) {
    Events events = LifeCycleTest.run(classes);
    assertThat(events.failed().list()).isEmpty();
    assertThat(events.succeeded().filter(event -> event.getTestDescriptor().isTest()))
        .hasSize(tests);
  }

  abstract static class UsesRedis {
    @Autowired StringRedisTemplate redis;

    @Test
    void aKeyExpires(Ebb ebb, @Autowired Clock clock) {
      redis.opsForValue().set("login", "ada", Duration.ofHours(1));
      Instant before = clock.instant();
      ebb.advance(Duration.ofMinutes(59));
      assertThat(redis.hasKey("login")).isTrue();
      ebb.advance(Duration.ofMinutes(1));
      assertThat(redis.hasKey("login")).isFalse();
      assertThat(clock.instant()).isEqualTo(before.plus(Duration.ofHours(1)));
    }
  }

  @EbbTest
  @SpringBootTest
  static class First extends UsesRedis {
    static int port;

    @BeforeAll
    static void notePort(Ebb ebb) {
      port = ebb.port();
    }
  }

  @SpringBootTest
  @EbbTest
  static class Second extends UsesRedis {
    @Nested
    class Inner {
      @Test
      void sharesTheServerOfTheCachedContext(Ebb ebb) {
        assertThat(ebb.port()).isEqualTo(First.port);
        assertThat(redis.hasKey("orders")).isFalse();
      }
    }
  }

  @EbbTest(keepKeys = true)
  @SpringBootTest
  @DirtiesContext
  static class Keeping extends UsesRedis {
    static int port;

    @Test
    void hasTheGroupFromTheStart(Ebb ebb) {
      port = ebb.port();
      assertThat(redis.opsForStream().groups("orders").groupCount()).isOne();
    }
  }

  @Test
  void aServerLivesAsLongAsItsContext() throws IOException {
    assertPass(1, First.class);
    assertPass(4, Second.class, Keeping.class);

    new Socket(InetAddress.getLoopbackAddress(), First.port).close();
    assertThatThrownBy(() -> new Socket(InetAddress.getLoopbackAddress(), Keeping.port).close())
        .isInstanceOf(ConnectException.class);
  }

  @EbbTest("requirepass secret")
  @SpringBootTest(
      properties = {
        "spring.data.redis.url=redis://production:password@127.0.0.1:1",
        "spring.data.redis.password=production",
        "spring.data.redis.cluster.nodes=127.0.0.1:1"
      })
  @DirtiesContext
  static class Configured extends UsesRedis {}

  @EbbTest({"user default off", "user app on >secret ~* +@all"})
  @SpringBootTest(
      properties = {"spring.data.redis.username=app", "spring.data.redis.password=secret"})
  @DirtiesContext
  static class WithUsers extends UsesRedis {}

  @EbbTest(shards = 2)
  @SpringBootTest
  @DirtiesContext
  static class Sharded extends UsesRedis {
    @Test
    void isACluster(@Autowired LettuceConnectionFactory connections) {
      assertThat(connections.isClusterAware()).isTrue();
    }
  }

  @Test
  void theDetailsAreTheServersWhateverTheApplicationIsGiven() {
    assertPass(4, Configured.class, WithUsers.class, Sharded.class);
  }

  @EbbTest
  @SpringBootTest
  @DirtiesContext
  static class WiredByHand extends UsesRedis {
    static Ebb ebb;

    @DynamicPropertySource
    static void redis(DynamicPropertyRegistry properties) {
      properties.add("spring.data.redis.url", () -> ebb.uri().toString());
    }

    @DynamicPropertySource
    static void early(DynamicPropertyRegistry properties) {
      int port = ebb.port();
      properties.add("read.at.once", () -> port);
      properties.add("captured.at.once", ebb::port);
    }

    @Test
    void allNameOneServer(@Autowired Environment environment, @Autowired Ebb bean) {
      assertThat(Stream.of("read.at.once", "captured.at.once").map(environment::getProperty))
          .containsOnly("" + ebb.port(), "" + bean.port());
    }
  }

  @Test
  void aStaticFieldCanBeReadWhileTheContextLoads() {
    assertPass(2, WiredByHand.class);
  }
}
