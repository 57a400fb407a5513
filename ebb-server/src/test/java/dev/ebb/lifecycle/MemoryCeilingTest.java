package dev.ebb.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class MemoryCeilingTest {
  @ParameterizedTest
  @CsvSource({
    "16384, 1638, 1000000, 14402",
    "256, 38, 1000000, 126",
    "1024, 1024, 1000000, 128",
    "16384, 4096, 4096, 4032",
    "16384, 64, 64, 48"
  })
  void theCeilingLeavesRoomForTheWholeHeapAndStaysBelowTheCap(
      long machineMb, long heapMb, long capMb, long ceilingMb) {
    assertThat(new MemoryCeiling(machineMb << 20, heapMb << 20, capMb << 20).bytes())
        .isEqualTo(ceilingMb << 20);
  }
}
