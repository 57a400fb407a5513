package dev.ebb.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The odd cases are Redis's answers; {@code DifferentialTest} asks it about thousands more. */
class GlobTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          h?llo hello true
          h?llo hllo false
          h*llo hllo true
          *a*b xaxbxb true
          *a*b xaxbx false
          Hello hello false
          [a-c] b true
          [c-a] b true
          [^a-c] b false
          [^a-c] d true
          \\* * true
          \\* a false
          a\\ a\\ true
          [\\]] ] true
          [ab b true
          [ [ false
          [^ x true
          []a] a false
          [a-] - false
          [a-] ^ true
          [\u00e0-\u00ff] \u00e9 true
          [a-\u00ff] z false
          [a-\u00ff] A true
          '' '' true
          '' a false
          * '' false
          """)
  void matchesAsRedisDoes(String pattern, String text, boolean expected) {
    assertThat(new Glob(pattern).matches(Bytes.ofLatin1(text))).isEqualTo(expected);
  }

  @Test
  void thousandsOfStarsTakeNeitherExponentialTimeNorTheStack() {
    Glob glob = new Glob("a*".repeat(5000) + "b");
    CountedReads text = new CountedReads(Bytes.ofLatin1("a".repeat(20_000)));

    assertThat(glob.matches(text)).isFalse();
    assertThat(text.reads).isLessThanOrEqualTo(2L * text.length());
    assertThat(glob.matches(Bytes.ofLatin1("a".repeat(20_000) + "b"))).isTrue();
  }

  private static final class CountedReads implements Bytes {
    private final Bytes bytes;
    private long reads;

    CountedReads(Bytes bytes) {
      this.bytes = bytes;
    }

    @Override
    public int length() {
      return bytes.length();
    }

    @Override
    public byte byteAt(int index) {
      reads++;
      return bytes.byteAt(index);
    }

    @Override
    public void copyTo(int from, byte[] target, int at, int count) {
      reads += count;
      bytes.copyTo(from, target, at, count);
    }
  }
}
