package dev.ebb.commands.script;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.SocketClient;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import dev.ebb.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same scripts get the same answers from Ebb and from Redis. */
class LuaPeerTest {
  private static final Path REQUESTS =
      Path.of("src/test/resources/dev/ebb/commands/script/requests.txt");
  private static final Path LANGUAGE = Path.of("../ebb-lua/src/test/resources/dev/ebb/lua");
  private static final String LIBRARY =
      "#!lua name=lib\nredis.register_function('f', function() return '%s' end)";

  @AutoClose private final TestServer server = new TestServer();
  private final TestClient ebb = server.connect();
  @AutoClose private Peer peer;
  @AutoClose private SocketClient redis;

  @BeforeEach
  void startRedis() throws IOException {
    peer = Peer.startRedis();
    redis = new SocketClient(peer.port());
  }

  private static List<String> linesOf(Path file) throws IOException {
    return Files.readAllLines(file).stream().filter(line -> line.matches("[^# ].*")).toList();
  }

  private void compare(SoftAssertions softly, Object... request) throws IOException {
    softly
        .assertThat(ebb.run(request))
        .as("%s", Arrays.toString(request))
        .isEqualTo(redis.run(request));
  }

  @ParameterizedTest(name = "RESP{0}")
  @ValueSource(ints = {2, 3})
  void commandsAndConversions(int protocol) throws Exception {
    ebb.run("HELLO", protocol);
    redis.run("HELLO", protocol);
    var softly = new SoftAssertions();
    for (String line : linesOf(REQUESTS)) {
      if (line.startsWith(">")) {
        List<byte[]> words = Words.split(line.getBytes(ISO_8859_1), 1, line.length());
        compare(softly, words.stream().map(word -> new String(word, ISO_8859_1)).toArray());
      } else {
        compare(softly, "EVAL", line, 0);
      }
    }
    softly.assertAll();
  }

  @Test
  void languageAndLibraries() throws IOException {
    Object show = redis.run("SCRIPT", "LOAD", Files.readString(LANGUAGE.resolve("show.lua")));
    ebb.run("SCRIPT", "LOAD", Files.readString(LANGUAGE.resolve("show.lua")));
    var softly = new SoftAssertions();
    for (String chunk : linesOf(LANGUAGE.resolve("chunks.txt"))) {
      compare(softly, "EVALSHA", show, 0, chunk);
    }
    softly.assertAll();
  }

  @Test
  void eachRestoresTheLibrariesOfTheOther() throws IOException {
    String ours = "ebb".repeat(5000);
    String theirs = "redis".repeat(5000);
    ebb.run("FUNCTION", "LOAD", LIBRARY.formatted(ours));
    redis.run("FUNCTION", "LOAD", LIBRARY.formatted(theirs));
    Object payload = ebb.run("FUNCTION", "DUMP");

    ebb.run("FUNCTION", "RESTORE", redis.run("FUNCTION", "DUMP"), "REPLACE");
    redis.run("FUNCTION", "RESTORE", payload, "REPLACE");

    assertThat(ebb.run("FCALL", "f", 0)).isEqualTo(theirs);
    assertThat(redis.run("FCALL", "f", 0)).isEqualTo(ours);
  }
}
