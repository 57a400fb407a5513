package dev.ebb.commands.acl;

import static dev.ebb.testing.Replies.assertError;
import static dev.ebb.testing.Replies.infoFields;
import static dev.ebb.testing.Replies.list;
import static dev.ebb.testing.Replies.map;
import static dev.ebb.testing.Resp.OK;
import static dev.ebb.testing.Resp.encode;
import static dev.ebb.testing.Resp.error;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.acl.User;
import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.Flag;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

final class PermissionsTest {
  private static final String CALL = "return redis.pcall(unpack(ARGV))";
  private static final Object NO_KEY = error("NOPERM No permissions to access a key");

  private final TestServer server = new TestServer();
  private final TestClient admin = server.connect();

  @AfterEach
  void close() {
    server.close();
  }

  private static Object run(TestClient client, String line) {
    return client.run((Object[]) line.split(" "));
  }

  private void setRules(String rules) {
    assertThat(run(admin, "ACL SETUSER ann " + rules)).isEqualTo(OK);
  }

  private TestClient logInWith(String rules) {
    setRules("reset on >pw " + rules);
    TestClient client = server.connect();
    assertThat(client.run("AUTH", "ann", "pw")).isEqualTo(OK);
    return client;
  }

  /** The shortest request for a command, with a 1 for each argument. */
  static List<String> requestFor(Command command) {
    List<String> words = new ArrayList<>(List.of(command.name().split("\\|")));
    while (words.size() < Math.abs(command.arity())) {
      words.add("1");
    }
    return words;
  }

  private List<Command> guardedCommands() {
    return server.state().commands.withSubcommands().stream()
        .filter(command -> !command.has(Flag.NO_AUTH))
        .filter(command -> command.subcommands().isEmpty() || command.acceptsCount(1))
        .toList();
  }

  @Test
  void onlyTheHandshakeNeedsNoPermission() {
    assertThat(server.state().commands.withSubcommands())
        .filteredOn(command -> command.has(Flag.NO_AUTH))
        .extracting(Command::name)
        .containsExactlyInAnyOrder("auth", "hello", "quit", "reset");
  }

  @Test
  void everyCommandIsRefusedWithoutPermission() {
    assertThat(guardedCommands()).hasSizeGreaterThan(250);
    for (Command command : guardedCommands()) {
      TestClient ann = logInWith("~* &* +@all -" + command.name());
      String denial = "User ann has no permissions to run the '" + command.name() + "' command";
      List<String> request = requestFor(command);
      assertThat(((Resp.Line) ann.run(request.toArray())).text()).endsWith("NOPERM " + denial);
      if (!command.has(Flag.NOSCRIPT)) {
        assertThat(ann.run(Stream.concat(Stream.of("EVAL", CALL, 0), request.stream()).toArray()))
            .isEqualTo(error("ERR ACL failure in script: " + denial));
      }
      assertThat(server.state().tallyOf(command).rejected).isPositive();
      ann.disconnect();
    }
  }

  @Test
  void everyCommandIsRefusedBeforeLoggingIn() {
    run(admin, "CONFIG SET requirepass pw");
    TestClient stranger = server.connect();
    for (Command command : guardedCommands()) {
      assertThat(((Resp.Line) stranger.run(requestFor(command).toArray())).text())
          .endsWith("NOAUTH Authentication required.");
    }
  }

  @Test
  void keysAreFoundWhereverTheyStand() {
    TestClient ann = logInWith("+@all ~ok* ~STREAMS %R~seen");
    for (String request :
        List.of(
            "MSET ok 1 secret 2",
            "COPY ok seen",
            "SET seen 1",
            "SORT ok STORE ok STORE secret",
            "ZUNIONSTORE ok 2 ok secret",
            "XREAD COUNT 1 STREAMS ok secret 0 0",
            "XREADGROUP COUNT 1 GROUP g STREAMS STREAMS secret >",
            "MIGRATE 127.0.0.1 1  0 1 AUTH KEYS KEYS ok secret",
            "EVAL return 1 secret")) {
      assertThat(run(ann, request)).as(request).isEqualTo(NO_KEY);
    }
    assertThat(run(ann, "COPY seen ok")).isEqualTo(0L);
  }

  @Test
  void patternsOfSortNeedEveryKeyInTheSameSelector() {
    TestClient ann = logInWith("+sort ~list (+get ~*)");
    assertError(run(ann, "SORT list BY w*"), "ERR BY option of SORT denied");
    assertError(run(ann, "SORT list GET w*"), "ERR GET option of SORT denied");
    assertThat(run(ann, "SORT list BY nosort")).isEqualTo(List.of());
    setRules("%R~*");
    assertThat(run(ann, "SORT list BY w* GET w*")).isEqualTo(List.of());
  }

  @Test
  void aScriptIsBoundByItsCallersRules() {
    TestClient ann = logInWith("+@scripting +get ~ok");
    assertThat(ann.run("EVAL", CALL, 0, "GET", "secret"))
        .isEqualTo(error("ERR ACL failure in script: No permissions to access a key"));
    assertThat(map(list(run(admin, "ACL LOG")).get(0))).containsEntry("context", "lua");
    String ask = "return redis.acl_check_cmd('get', ARGV[1]) and 1 or 0";
    assertThat(ann.run("EVAL", ask, 0, "ok")).isEqualTo(1L);
    assertThat(ann.run("EVAL", ask, 0, "secret")).isEqualTo(0L);
  }

  @Test
  void aTransactionIsCheckedWhenQueuedAndAgainAtExec() {
    TestClient ann = logInWith("+@all ~a ~b");
    run(ann, "MULTI");
    assertThat(run(ann, "INCR c")).isEqualTo(NO_KEY);
    assertError(run(ann, "EXEC"), "EXECABORT");

    Stream.of("MULTI", "INCR a", "INCR b").forEach(line -> run(ann, line));
    setRules("resetkeys ~b");
    List<Object> replies = list(run(ann, "EXEC"));
    assertError(replies.get(0), "NOPERM ACLs rules changed");
    assertThat(replies.get(1)).isEqualTo(1L);
    assertThat(run(admin, "EXISTS a")).isEqualTo(0L);
  }

  @Test
  void aBlockedCommandIsCheckedAgainWhenItWakes() {
    TestClient ann = logInWith("+@all ~jobs");
    ann.send(encode("BLPOP", "jobs", 0));
    setRules("resetkeys");
    run(admin, "RPUSH jobs x");
    assertThat(ann.replies()).containsExactly(NO_KEY);
    assertThat(run(admin, "LLEN jobs")).isEqualTo(1L);
  }

  @Test
  void aSubscriberIsClosedOnlyWhenItLosesItsChannel() {
    TestClient ann = logInWith("+@all &news.* &other");
    assertError(run(ann, "PSUBSCRIBE news.a*"), "NOPERM");
    run(ann, "SUBSCRIBE news.a");
    setRules("resetchannels (&news.a)");
    assertThat(ann.isClosed()).isFalse();
    setRules("clearselectors");
    assertThat(ann.isClosed()).isTrue();
  }

  @Test
  void deletingAUserClosesItsClients() {
    TestClient ann = logInWith("+@all");
    assertThat((String) run(ann, "CLIENT INFO")).contains(" user=ann ");
    assertThat(run(ann, "ACL DELUSER ann nobody")).isEqualTo(1L);
    assertThat(ann.isClosed()).isTrue();
    assertThat(admin.isClosed()).isFalse();
  }

  @Test
  void aUserWhoIsOffCannotLogInAndResetLogsOut() {
    TestClient ann = logInWith("+@all");
    setRules("off");
    assertError(run(admin, "AUTH ann pw"), "WRONGPASS");
    assertThat(run(ann, "ACL WHOAMI")).isEqualTo("ann");
    run(admin, "ACL SETUSER default off");
    run(ann, "RESET");
    assertError(run(ann, "ACL WHOAMI"), "NOAUTH");
  }

  @Test
  void theLogJoinsRepeatsForAMinuteAndIsBounded() {
    TestClient ann = logInWith("+get");
    run(ann, "GET k");
    server.advance(Duration.ofSeconds(60));
    run(ann, "GET k");
    server.advance(Duration.ofSeconds(61));
    run(ann, "GET k");
    assertThat(list(run(admin, "ACL LOG")))
        .extracting(entry -> map(entry).get("count"))
        .containsExactly(1L, 2L);

    run(admin, "CONFIG SET acllog-max-len 1");
    run(ann, "GET " + "k".repeat(10_000));
    assertThat(list(run(admin, "ACL LOG")))
        .extracting(entry -> map(entry).get("object"))
        .containsExactly("k".repeat(256));
    assertThat(infoFields(run(admin, "INFO stats"))).containsEntry("acl_access_denied_key", "4");
  }

  @Test
  void serverCodeCanAskWithoutAClient() {
    setRules("on >pw +info +memory|usage ~ok");
    assertThat(server.state().users.authenticate("ann", "wrong")).isNull();
    User ann = server.state().users.authenticate("ann", "pw");
    assertThat(server.state().access.permits(ann, "INFO")).isTrue();
    assertThat(server.state().access.permits(ann, "MEMORY", "USAGE", "ok")).isTrue();
    assertThat(server.state().access.permits(ann, "MEMORY", "USAGE", "secret")).isFalse();
    assertThat(server.state().access.permits(ann, "DBSIZE")).isFalse();
  }
}
