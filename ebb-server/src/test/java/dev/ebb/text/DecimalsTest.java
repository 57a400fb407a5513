package dev.ebb.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import java.math.BigDecimal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DecimalsTest {
  @ParameterizedTest
  @CsvSource({
    "10.50,10.5",
    "100,100",
    "5.0e3,5000",
    "+.5,0.5",
    "5.,5",
    "-0,0",
    "-1e-18,0",
    "1e-17,0.00000000000000001",
    "0.999999999999999999,1",
    "1.9e-4951,0",
    "0e99999999999,0",
    "0x10,16",
    "-0X1.8P1,-3",
    "0x.1p-1,0.03125",
    "1e30,1000000000000000000000000000000"
  })
  void readsEverySpellingAndWritesOne(String text, String formatted) {
    assertThat(Decimals.format(parse(text))).isEqualTo(formatted);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ".",
        "-",
        "e1",
        "1e",
        "1e+",
        " 1",
        "1 ",
        "1\0",
        "1f",
        "1,5",
        "nan",
        "0x",
        "infinit",
        "1.2e4932",
        "1.8e-4951",
        "1e999999999",
        "1e-999999999",
        "1e99999999999999999999",
        "0x1p999999999",
        "0x1p-20000"
      })
  void refusesWhatIsNoNumberOrOutOfRange(String text) {
    assertThat(parse(text)).isNull();
  }

  @ParameterizedTest
  @CsvSource({"inf,1", "+Infinity,1", "-INF,-1"})
  void readsInfinityAsNotFinite(String text, int sign) {
    assertThat(Decimals.isFinite(parse(text))).isFalse();
    assertThat(parse(text).signum()).isEqualTo(sign);
  }

  @Test
  void readsBackTheLongestThatItWritesButNoLongerText() {
    BigDecimal longest = Decimals.MAX.negate().add(new BigDecimal("1e-17"));

    assertThat(parse(Decimals.format(longest))).isEqualByComparingTo(longest);
    assertThat(parse("1." + "0".repeat(5117))).isEqualByComparingTo(BigDecimal.ONE);
    assertThat(parse("1." + "0".repeat(5118))).isNull();
  }

  private static BigDecimal parse(String text) {
    return Decimals.parse(Bytes.ofLatin1(text));
  }
}
