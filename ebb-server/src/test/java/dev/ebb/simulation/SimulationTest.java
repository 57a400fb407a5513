package dev.ebb.simulation;

import java.nio.file.Path;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A few seeds. {@code .ci/simulate} runs many. */
final class SimulationTest {
  @TempDir Path folder;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, 12);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void allInvariantsHold(long seed) {
    try (Simulation simulation = new Simulation(seed, folder)) {
      simulation.run();
    }
  }
}
