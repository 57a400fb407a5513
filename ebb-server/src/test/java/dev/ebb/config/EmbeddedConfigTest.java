package dev.ebb.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class EmbeddedConfigTest {
  private final EmbeddedConfig config = new EmbeddedConfig();

  @ParameterizedTest
  @CsvSource({
    "'', false",
    "maxmemory 1mb, false",
    "save \"\", false",
    "appendonly no, false",
    "save 60 1, true",
    "appendonly yes, true",
    "dir ., true",
    "dbfilename dump.rdb, true"
  })
  void filesAreLoadedOnlyWhenAskedFor(String line, boolean asks) throws ConfigException {
    config.addLine("here", line);
    assertThat(EmbeddedConfig.asksForFiles(config.load())).isEqualTo(asks);
  }

  @Test
  void theDirectivesOfAProcessAreNamed() throws ConfigException {
    config.set("pidfile", "ebb.pid");
    assertThat(EmbeddedConfig.processDirectives(config.load())).containsExactly("pidfile");
  }

  @Test
  void anOpenQuoteIsRefusedWithoutShowingThePassword() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> config.addLine("here", "requirepass \"secret"))
        .withMessageStartingWith("here")
        .withMessageNotContaining("secret");
  }
}
