package dev.ebb.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IntegersTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-",
        "+1",
        " 1",
        "1 ",
        "01",
        "-0",
        "-01",
        "1.0",
        "1e3",
        "1\0",
        "/",
        ":",
        "9223372036854775808",
        "-9223372036854775809",
        "18446744073709551617",
        "92233720368547758070",
        "100000000000000000000"
      })
  void refusesEveryOtherSpellingAndWhatIsOutOfRange(String text) {
    assertThat(Integers.isInteger(Bytes.ofLatin1(text))).isFalse();
    assertThat(Integers.parseOr(Bytes.ofLatin1(text), 42)).isEqualTo(42);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, -1, 9, 10, -9, -10, Long.MAX_VALUE, Long.MIN_VALUE})
  void readsAndWritesTheEdges(long value) {
    assertAgreesWithJava(value);
  }

  @Test
  void everyNumberOfDigitsIsWritten() {
    byte[] target = new byte[Integers.MAX_LENGTH];
    for (long power = 1; power > 0; power *= 10) {
      for (long value : new long[] {power, power - 1, -power, 1 - power, Long.MIN_VALUE / power}) {
        int length = Integers.format(value, target, 0);
        assertThat(Arrays.copyOf(target, length)).asString().isEqualTo("" + value);
      }
    }
  }

  @Test
  void readsAndWritesNumbersOfEveryLength() {
    var random = new SplittableRandom(1);
    for (int i = 0; i < 10_000; i++) {
      assertAgreesWithJava(random.nextLong() >> random.nextInt(Long.SIZE));
    }
  }

  private static void assertAgreesWithJava(long value) {
    Bytes text = Bytes.ofLatin1(Long.toString(value));
    assertThat(Integers.isInteger(text)).isTrue();
    assertThat(Integers.parseOr(text, ~value)).isEqualTo(value);

    byte[] target = new byte[3 + Integers.MAX_LENGTH];
    int end = Integers.format(value, target, 3);
    assertThat(new String(target, 3, end - 3, ISO_8859_1)).isEqualTo(Long.toString(value));
  }
}
