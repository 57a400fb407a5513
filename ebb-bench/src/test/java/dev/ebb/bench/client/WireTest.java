package dev.ebb.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WireTest {
  private static Reply read(String bytes) throws IOException {
    return Reply.read(new ByteArrayInputStream(bytes.getBytes(UTF_8)));
  }

  @Test
  void requestLengthsCountBytes() {
    assertThat(Request.of("é", new byte[] {'\n'}, 10))
        .asString(UTF_8)
        .isEqualTo("*3\r\n$2\r\né\r\n$1\r\n\n\r\n$2\r\n10\r\n");
  }

  @Test
  void readsEveryKindOfReply() throws IOException {
    Reply reply = read("*5\r\n+OK\r\n:-7\r\n$4\r\na\r\nb\r\n$-1\r\n*1\r\n-ERR no\r\n");

    assertThat(reply.item(0).text()).isEqualTo("OK");
    assertThat(reply.item(1).number()).isEqualTo(-7);
    assertThat(reply.item(2).text()).isEqualTo("a\r\nb");
    assertThat(reply.item(3).isNil()).isTrue();
    assertThatThrownBy(() -> reply.item(4).item(0).orThrow("GET"))
        .hasMessage("the server refused GET: ERR no");
  }

  @ParameterizedTest
  @ValueSource(strings = {"HTTP/1.1 400 Bad Request\r\n", "$x\r\n", "$1\r\nab\r\n", "+OK\rx"})
  void otherProtocolsAreRefused(String bytes) {
    assertThatThrownBy(() -> read(bytes)).hasMessage("the reply is not RESP");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "+OK", "$2000000000\r\nab", "*2000000000\r\n:1\r\n"})
  void truncatedReplyIsAClosedConnection(String bytes) {
    assertThatThrownBy(() -> read(bytes)).isInstanceOf(EOFException.class);
  }

  @Test
  void infoGivesNumbersAndNamesWhatItLacks() {
    Info info =
        Info.parse(
            "# CPU\r\nused_cpu_sys:0.25\r\n\r\ndb0:keys=3,expires=1\r\ndb9:keys=40,expires=0\r\n");

    assertThat(info.number("used_cpu_sys")).isEqualTo(0.25);
    assertThat(info.keyCount()).isEqualTo(43);
    assertThatThrownBy(() -> info.number("used_memory"))
        .hasMessageEndingWith("no number for used_memory");
  }
}
