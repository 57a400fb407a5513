package dev.ebb.bench.session;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeysTest {
  private final Keys keys = new Keys('k');

  @Test
  void namesAreSixteenBytesAndLeadBackToTheirNumbers() {
    assertThat(keys.next()).asString(US_ASCII).isEqualTo("ebb:k:0000000000");
    assertThat(keys.numberOf(new String(keys.next(), US_ASCII))).isEqualTo(1);
    assertThat(keys.name(9_876_543_210L)).asString(US_ASCII).isEqualTo("ebb:k:9876543210");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ebb:w:0000000000", "ebb:k:0000000001", "ebb:k:0", "ebb:k:-000000000", ""})
  void otherKeysHaveNoNumber(String name) {
    keys.issue();
    assertThat(keys.numberOf(name)).isEqualTo(-1);
  }
}
