package dev.ebb.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GlobSetTest {
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void findsWhatTryingEachGlobInTurnFinds() {
    for (int round = 0; round < 2000; round++) {
      compare(Stream.generate(() -> text("ab**?[]^-\\", 6)).limit(5).toList(), "ab-]*\\", 6, 50);
    }
  }

  @Test
  void staysRightWhenItsStatesOutgrowTheirBound() {
    compare(List.of("*a" + "?".repeat(14), "*b?a"), "ab", 60, 2000);
  }

  @Test
  void aStarMatchesTheEmptyText() {
    assertThat(new GlobSet(List.of("?", "*")).firstMatch(Bytes.EMPTY)).isEqualTo(1);
    assertThat(new GlobSet(List.of()).firstMatch(Bytes.EMPTY)).isEqualTo(GlobSet.NONE);
  }

  @Test
  void aLiteralMatchesOnlyItself() {
    GlobSet set = new GlobSet(List.of(GlobSet.literal("a*[b]?\\")));

    assertThat(set.firstMatch(Bytes.ofLatin1("a*[b]?\\"))).isZero();
    assertThat(set.firstMatch(Bytes.ofLatin1("ax[b]?\\"))).isEqualTo(GlobSet.NONE);
  }

  private void compare(List<String> patterns, String letters, int maxLength, int texts) {
    GlobSet set = new GlobSet(patterns);
    for (int i = 0; i < texts; i++) {
      Bytes text = Bytes.ofLatin1(text(letters, maxLength));
      int expected =
          IntStream.range(0, patterns.size())
              .filter(index -> new Glob(patterns.get(index)).matches(text))
              .findFirst()
              .orElse(GlobSet.NONE);
      assertThat(set.firstMatch(text))
          .as("%s in %s", text.toLatin1(), patterns)
          .isEqualTo(expected);
    }
  }

  private String text(String letters, int maxLength) {
    return random
        .ints(1 + random.nextInt(maxLength), 0, letters.length())
        .mapToObj(index -> letters.substring(index, index + 1))
        .collect(Collectors.joining());
  }
}
