package example;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The application names no Redis, so in its project the starter runs an Ebb for it. */
@SpringBootTest(properties = "ebb.embedded.directives.maxmemory=12345678")
class StarterTest {
  @Test
  void theApplicationRunsWithNothingInstalled(@Autowired StringRedisTemplate redis) {
    RedisCallback<String> limit =
        connection -> connection.serverCommands().info("memory").getProperty("maxmemory");
    assertThat(redis.execute(limit)).isEqualTo("12345678");
  }
}
