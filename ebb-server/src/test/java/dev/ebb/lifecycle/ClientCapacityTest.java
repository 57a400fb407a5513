package dev.ebb.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.config.Config;
import dev.ebb.config.Directives;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class ClientCapacityTest {
  private final Config config = Config.defaults();

  @Test
  void maxclientsStaysWithinTheLimitOnFiles() throws IOException {
    ClientCapacity.follow(config, 1 << 30, 1024);

    assertThatThrownBy(() -> config.set(List.of(Map.entry("maxclients", "961")), true))
        .hasMessageEndingWith("try with 960");
    assertThat(config.get(Directives.MAXCLIENTS)).isEqualTo(960);
  }

  @Test
  void tooFewFilesStopStartUp() {
    assertThatThrownBy(() -> ClientCapacity.follow(config, 1 << 30, 64))
        .hasMessage("a limit of 64 open files leaves none for clients");
  }

  @Test
  void maxclientsStaysWithinASmallHeap() throws IOException {
    ClientCapacity.follow(config, 24 << 20, 65_536);

    assertThat(config.get(Directives.MAXCLIENTS)).isEqualTo(3072);
    assertThatThrownBy(() -> config.set(List.of(Map.entry("maxclients", "3073")), true))
        .hasMessageContaining("The Java heap");
  }
}
