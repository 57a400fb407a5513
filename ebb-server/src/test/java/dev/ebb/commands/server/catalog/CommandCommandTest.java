package dev.ebb.commands.server.catalog;

import static dev.ebb.testing.Resp.status;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.dispatch.Command;
import dev.ebb.testing.Replies;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandCommandTest {
  @AutoClose private final TestServer server = new TestServer();
  private final TestClient client = server.connect();

  @Test
  void countsWhatItDescribes() {
    long count = (Long) client.run("COMMAND", "COUNT");

    assertThat(Replies.list(client.run("COMMAND"))).hasSize((int) count);
    assertThat(Replies.map(client.run("COMMAND", "DOCS"))).hasSize((int) count);
    assertThat(client.run("COMMAND", "INFO")).isEqualTo(client.run("COMMAND"));
  }

  @Test
  void listsByDeclaredAndDerivedCategories() {
    assertThat(Replies.list(client.run("COMMAND", "LIST"))).contains("config", "config|get");
    assertThat(Replies.list(client.run("COMMAND", "LIST", "FILTERBY", "ACLCAT", "dangerous")))
        .contains("info", "config|set")
        .doesNotContain("get", "config|help");
  }

  @Test
  void docsMarkKeysTokensAndOptions() {
    Object docs = Replies.map(client.run("COMMAND", "DOCS", "memory|usage")).get("memory|usage");
    List<Object> arguments = Replies.list(Replies.map(docs).get("arguments"));

    assertThat(arguments.stream().map(Replies::map))
        .containsExactly(
            Map.of("name", "key", "type", "key", "display_text", "key", "key_spec_index", 0L),
            Map.of(
                "name", "count",
                "type", "string",
                "display_text", "count",
                "token", "SAMPLES",
                "flags", List.of(status("optional"))));
  }

  @Test
  void everyContainerHasHelpForEachSubcommand() {
    List<Command> containers =
        server.state().commands.commands().stream()
            .filter(command -> !command.subcommands().isEmpty())
            .toList();

    assertThat(containers)
        .isNotEmpty()
        .allSatisfy(
            container ->
                assertThat(Replies.list(client.run(container.name(), "HELP")))
                    .hasSize(1 + 2 * container.subcommands().size()));
    assertThat(Replies.list(client.run("PUBSUB", "HELP")))
        .containsSequence(
            status("CHANNELS [pattern]"), status("    Lists the channels that have a subscriber."));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
          key [key ...]                 => key+
          [section ...]                 => section+?
          n key value [key value ...]   => n, BLOCK(key, value)+
          key [NX | XX] [GET]           => key, CHOICE(NX, XX)?, GET?
          [EX seconds | KEEPTTL]        => CHOICE(EX:seconds, KEEPTTL)?
          [ID id [id ...]]              => ID:id+?
          [SKIPME <YES | NO>]           => SKIPME:CHOICE(YES, NO)?
          [v [AUTH user password]]      => BLOCK(v, BLOCK(AUTH:user, password)?)?
          command [argument ...]        => command, argument+?
          """)
  void syntaxIsParsed(String syntax, String expected) {
    assertThat(outline(Syntax.parse(syntax))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"[key", "key]", "<a | b]", "a |", "[]"})
  void malformedSyntaxIsRefused(String syntax) {
    assertThatThrownBy(() -> Syntax.parse(syntax)).hasMessage("malformed syntax: " + syntax);
  }

  private static String outline(List<Argument> arguments) {
    return arguments.stream().map(CommandCommandTest::outline).collect(Collectors.joining(", "));
  }

  private static String outline(Argument argument) {
    String prefix = argument.token().isEmpty() ? "" : argument.token() + ":";
    String body =
        switch (argument.type()) {
          case TOKEN -> argument.token();
          case VALUE -> prefix + argument.name();
          case BLOCK, CHOICE -> prefix + argument.type() + "(" + outline(argument.parts()) + ")";
        };
    return body + (argument.multiple() ? "+" : "") + (argument.optional() ? "?" : "");
  }
}
