package dev.ebb.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.lua.vm.ScriptFailure;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The language and its libraries give the results and the errors that they give in Redis. */
class LanguageTest {
  private static String resource(String name) throws IOException {
    try (InputStream input = LanguageTest.class.getResourceAsStream(name)) {
      return new String(input.readAllBytes(), ISO_8859_1);
    }
  }

  static Stream<Arguments> chunks() throws IOException {
    List<String> lines = resource("chunks.txt").lines().toList();
    return IntStream.range(0, lines.size())
        .filter(i -> lines.get(i).startsWith("  "))
        .mapToObj(i -> Arguments.of(lines.get(i - 1), lines.get(i).strip()));
  }

  @ParameterizedTest
  @MethodSource("chunks")
  void chunkGives(String chunk, String expected) throws IOException, ScriptFailure {
    assertThat(new Sandbox(() -> {}).run(resource("show.lua"), chunk))
        .as(chunk)
        .isEqualTo(expected);
  }

  /** Lua leaves the order of equal elements open. */
  @Test
  void sortingIsStable() throws ScriptFailure {
    String chunk =
        """
        local t = {1, 2, 3, 4, 5, 6, 7, 8, 9}
        table.sort(t, function(a, b) return a % 3 < b % 3 end)
        return table.concat(t)
        """;
    assertThat(new Sandbox(() -> {}).run(chunk)).isEqualTo("369147258");
  }
}
