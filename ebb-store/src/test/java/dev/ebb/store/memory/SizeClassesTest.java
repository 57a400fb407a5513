package dev.ebb.store.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SizeClassesTest {
  @Test
  void everySizeGetsTheSmallestAlignedClassThatHoldsIt() {
    for (int bytes = 0; bytes <= SizeClasses.MAX_BYTES; bytes++) {
      int sizeClass = SizeClasses.classOf(bytes);

      assertThat(SizeClasses.roundUp(bytes)).isGreaterThanOrEqualTo(bytes);
      assertThat(SizeClasses.roundUp(bytes) % SizeClasses.ALIGNMENT).isZero();
      assertThat(sizeClass == 0 ? -1 : SizeClasses.sizeOf(sizeClass - 1)).isLessThan(bytes);
    }
  }

  @Test
  void roundingWastesLittleUpToTheLargestRecord() {
    for (int bytes = 8; bytes <= 4096; bytes++) {
      assertThat(SizeClasses.roundUp(bytes) - bytes)
          .isLessThanOrEqualTo(bytes <= 128 ? 3 : bytes / 6);
    }
  }
}
