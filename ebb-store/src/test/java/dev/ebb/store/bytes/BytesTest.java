package dev.ebb.store.bytes;

import static dev.ebb.store.Fixtures.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BytesTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @ParameterizedTest
  @ValueSource(ints = {1, 4095, 4096, 4097, 10_000})
  void comparesUpToTheLastByte(int length) {
    byte[] content = randomBytes(random, length);
    byte[] other = content.clone();
    assertThat(Bytes.of(content).contentEquals(Bytes.of(other))).isTrue();
    assertThat(Bytes.of(content).contentEquals(Bytes.of(other).range(0, length - 1))).isFalse();

    other[length - 1]++;
    assertThat(Bytes.of(content).contentEquals(Bytes.of(other))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 4096, 4097, 10_000})
  void piecesAddUpToTheWhole(int length) {
    byte[] padded = randomBytes(random, length + 2);
    for (Bytes form :
        List.of(Bytes.of(padded).range(1, length), new Slice().wrap(padded, 1, length))) {
      ByteArrayOutputStream joined = new ByteArrayOutputStream();
      Pieces.forEach(form, joined::write);

      assertThat(joined.toByteArray()).isEqualTo(Arrays.copyOfRange(padded, 1, length + 1));
    }
  }
}
