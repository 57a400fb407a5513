package dev.ebb.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WordsTest {
  @Test
  void blanksSeparateWords() throws Exception {
    assertThat(split(" \tset  a\tb\r\n")).containsExactly("set", "a", "b");
    assertThat(split(" \f\013")).isEmpty();
    assertThat(split("a\fb # c")).containsExactly("a\fb", "#", "c");
  }

  @Test
  void doubleQuotesTakeEscapes() throws Exception {
    assertThat(split("\"a b\" \"\" \"\\n\\r\\t\\b\\a\\\"\\\\\\q\" \"\\xfF\\x4\\xzz\""))
        .containsExactly("a b", "", "\n\r\t\b\007\"\\q", "ÿx4xzz");
  }

  @Test
  void singleQuotesEscapeOnlyThemselves() throws Exception {
    assertThat(split("'it\\'s' '\\n\"' a\\n")).containsExactly("it's", "\\n\"", "a\\n");
  }

  @Test
  void quoteMayOpenInsideWord() throws Exception {
    assertThat(split("a\"b c\" d")).containsExactly("ab c", "d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\"a", "'a", "\"a\"b", "'a'b", "\"a\\\"", "\"a\\", "it's", "\"\\x4"})
  void unbalancedQuotesAreRefused(String line) {
    assertThatThrownBy(() -> split(line)).isInstanceOf(Words.UnbalancedQuotesException.class);
  }

  @Test
  void onlyTheRangeIsRead() throws Exception {
    assertThat(strings(Words.split("x\"a b\"y".getBytes(ISO_8859_1), 1, 6))).containsExactly("a b");
  }

  @Test
  void commentStartsAtWordBoundaryOutsideQuotes() throws Exception {
    assertComment("a b # it's", "# it's", "a", "b");
    assertComment("a b #c", "#c", "a", "b");
    assertComment("a # c", "# c", "a");
    assertComment("  #a", "#a");
    assertComment("a pass#word \"# b\"", "", "a", "pass#word", "# b");
    assertComment("a #secret", "", "a", "#secret");
  }

  @Property(seed = "1")
  void quotedBytesArePrintableAndReadBack(@ForAll byte[] word) throws Exception {
    String quoted = Words.quote(word);

    assertThat(quoted).matches("[ -~]+");
    assertThat(split(quoted)).containsExactly(new String(word, ISO_8859_1));
  }

  private static void assertComment(String line, String comment, String... words) throws Exception {
    var split = Words.splitBeforeComment(line.getBytes(ISO_8859_1), 0, line.length());
    assertThat(strings(split.words())).containsExactly(words);
    assertThat(line.substring(split.commentStart())).isEqualTo(comment);
  }

  private static List<String> split(String line) throws Words.UnbalancedQuotesException {
    return strings(Words.split(line.getBytes(ISO_8859_1), 0, line.length()));
  }

  private static List<String> strings(List<byte[]> words) {
    return words.stream().map(word -> new String(word, ISO_8859_1)).toList();
  }
}
