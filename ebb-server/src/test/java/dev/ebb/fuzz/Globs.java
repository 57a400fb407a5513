package dev.ebb.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.text.Glob;
import dev.ebb.text.GlobSet;
import java.util.List;
import java.util.stream.IntStream;

/** A line of text, and then patterns. The matcher and the automaton must agree. */
final class Globs implements Target {
  @Override
  public List<byte[]> seeds() {
    return Target.latin1(
        "user:12\nu?er:[0-9]*\n*:*", "a]b\n[^x-z]\\]*\n[\\]a-]", "aaaa\n*a*a*b\n[a\n\\");
  }

  @Override
  public void feed(byte[] input) {
    List<String> lines = List.of(Target.textOf(input).split("\n", -1));
    // Only for an empty text do the two differ, and on purpose.
    Bytes text = Bytes.ofLatin1(lines.get(0).isEmpty() ? "x" : lines.get(0));
    List<String> patterns = lines.subList(1, lines.size());
    int first =
        IntStream.range(0, patterns.size())
            .filter(i -> new Glob(patterns.get(i)).matches(text))
            .findFirst()
            .orElse(GlobSet.NONE);

    assertThat(new GlobSet(patterns).firstMatch(text)).isEqualTo(first);
  }
}
