package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.junit.Ebb;
import dev.ebb.junit.EbbTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DataAccessException;

@EbbTest
@SpringBootTest
class LoginsTest {
  @Autowired Logins logins;

  @Test
  void aLoginLastsAnHour(Ebb ebb) {
    String token = logins.logIn("ada");

    ebb.advance(Duration.ofMinutes(59));
    assertThat(logins.userOf(token)).contains("ada");

    ebb.advance(Duration.ofMinutes(1));
    assertThat(logins.userOf(token)).isEmpty();
  }

  @Test
  void aLoginFailsWhileTheServerRefusesWrites(Ebb ebb) {
    ebb.failCommands("READONLY You can't write against a read only replica.", "SET", "SETEX");
    assertThatThrownBy(() -> logins.logIn("ada")).isInstanceOf(DataAccessException.class);
  }

  @Test
  void theApplicationKeepsItsOwnNetty() {
    assertThat(io.netty.util.Version.identify().values())
        .isNotEmpty()
        .allMatch(module -> module.artifactVersion().startsWith("4.1."));
  }
}
