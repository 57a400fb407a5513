package example;

import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The application under test, which knows nothing of Ebb: logins that last an hour. */
@SpringBootApplication
public class Logins {
  private final StringRedisTemplate redis;

  Logins(StringRedisTemplate redis) {
    this.redis = redis;
  }

  public static void main(String[] arguments) {
    SpringApplication.run(Logins.class, arguments);
  }

  public String logIn(String user) {
    String token = UUID.randomUUID().toString();
    redis.opsForValue().set("login:" + token, user, Duration.ofHours(1));
    return token;
  }

  public Optional<String> userOf(String token) {
    return Optional.ofNullable(redis.opsForValue().get("login:" + token));
  }
}
