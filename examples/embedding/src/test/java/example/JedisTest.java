package example;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import dev.ebb.junit.Ebb;
import dev.ebb.junit.EbbTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@EbbTest("maxmemory 64mb")
class JedisTest {
  @Test
  void aSessionEnds(Ebb ebb) {
    try (Jedis jedis = new Jedis(ebb.uri())) {
      jedis.setex("session", 3600, "ada");

      ebb.advance(Duration.ofMinutes(45));
      assertEquals(900, jedis.ttl("session"));

      ebb.advance(Duration.ofMinutes(15));
      assertNull(jedis.get("session"));
    }
  }
}
