package dev.ebb.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class MemoryCeilingTest {
  @ParameterizedTest
  @CsvSource({"16384, 1000000, 15264", "512, 1000000, 384", "16384, 4096, 4032", "16384, 64, 48"})
  void theCeilingStaysBelowTheMachineAndTheCap(long machineMb, long capMb, long ceilingMb) {
    assertThat(new MemoryCeiling(machineMb << 20, capMb << 20).bytes()).isEqualTo(ceilingMb << 20);
  }
}
