package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.junit.Ebb;
import dev.ebb.junit.EbbTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@EbbTest
@SpringBootTest
class LoginsTest {
  static Ebb ebb;

  @DynamicPropertySource
  static void redis(DynamicPropertyRegistry properties) {
    properties.add("spring.data.redis.url", () -> ebb.uri().toString());
  }

  @Test
  void aLoginLastsAnHour(@Autowired Logins logins) {
    String token = logins.logIn("ada");

    ebb.advance(Duration.ofMinutes(59));
    assertThat(logins.userOf(token)).contains("ada");

    ebb.advance(Duration.ofMinutes(1));
    assertThat(logins.userOf(token)).isEmpty();
  }

  @Test
  void theApplicationKeepsItsOwnNetty() {
    assertThat(io.netty.util.Version.identify().values())
        .isNotEmpty()
        .allMatch(module -> module.artifactVersion().startsWith("4.1."));
  }
}
