package dev.ebb.commands.acl;

import static dev.ebb.testing.Replies.assertError;
import static dev.ebb.testing.Resp.OK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ebb.config.ConfigException;
import dev.ebb.config.Directives;
import dev.ebb.testing.Dialogue;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Users in {@code aclfile}, in the configuration file, and by {@code requirepass}. */
final class KeptUsersTest {
  private static final String HASH_OF_ABC =
      "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

  @TempDir Path folder;

  private String write(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private static void assertSurvivesRestart(String save, String... flags) {
    Object users;
    try (TestServer server = new TestServer(flags)) {
      TestClient admin = server.connect();
      admin.run("ACL", "SETUSER", "ann", "on", ">pw", "%RW~*", "~\"é#", "+select|1", "(+get &a)");
      admin.run("ACL", "DELUSER", "old");
      users = admin.run("ACL", "LIST");
      assertThat(admin.run((Object[]) save.split(" "))).isEqualTo(OK);
    }
    try (TestServer server = new TestServer(flags)) {
      assertThat(server.connect().run("ACL", "LIST")).isEqualTo(users);
      assertThat(users.toString()).contains("user ann").doesNotContain("user old");
    }
  }

  @Test
  void savedUsersComeBack() throws IOException {
    assertSurvivesRestart("ACL SAVE", "--aclfile", write("users.acl", "# none\n\nuser old on\n"));
  }

  @Test
  void rewrittenUsersComeBackWhateverIsIncluded() throws IOException {
    assertSurvivesRestart("CONFIG REWRITE", write("plain.conf", "hz 20\n"));
    assertSurvivesRestart("CONFIG REWRITE", write("lines.conf", "user old on\nuser other\n"));
    String included = write("included.conf", "user old on\n");
    assertSurvivesRestart("CONFIG REWRITE", write("including.conf", "include " + included));
  }

  @Test
  void aHashInAUserLineIsNoComment() throws IOException {
    String file = write("ebb.conf", "user ann on #" + HASH_OF_ABC + " +@all -ping # why\n");
    try (TestServer server = new TestServer(file)) {
      Dialogue.check(server, "AUTH ann abc -> OK\nECHO a -> 'a'\nPING -> NOPERM...");
    }
  }

  @Test
  void loadingIsAllOrNothingAndKeepsTheClientsOfUsersWhoStay() throws IOException {
    String file = write("users.acl", "user ann on nopass +@all\nuser bob on nopass +@all\n");
    try (TestServer server = new TestServer("--aclfile", file)) {
      TestClient ann = server.connect();
      TestClient bob = server.connect();
      ann.run("AUTH", "ann", "x");
      bob.run("AUTH", "bob", "x");

      write("users.acl", "user ann on nopass -@all\nuser bob +nope\n");
      assertError(ann.run("ACL", "LOAD"), "ERR " + file + ":2: ");
      assertThat(ann.run("ECHO", "a")).isEqualTo("a");

      write("users.acl", "user ann on nopass +@all -echo\n");
      assertThat(ann.run("ACL", "LOAD")).isEqualTo(OK);
      assertError(ann.run("ECHO", "a"), "NOPERM");
      assertThat(bob.isClosed()).isTrue();
    }
  }

  @Test
  void aMistakeStopsStartUpWithItsPlaceAndNoPassword() throws IOException {
    String file = write("users.acl", "user ann on\nuser bob on hunter2\n");
    assertThatThrownBy(() -> new TestServer("--aclfile", file))
        .hasMessageEndingWith(file + ":2: Error in ACL SETUSER modifier '(rule 2)': Syntax error");
    assertThatThrownBy(() -> new TestServer("--aclfile", file + ".missing"))
        .hasMessageContaining("cannot read aclfile " + file + ".missing");
    assertThatThrownBy(() -> new TestServer("--aclfile", file, "--user", "ann"))
        .hasMessageContaining("both by aclfile and by user lines");
    assertThatThrownBy(() -> new TestServer("--user", "ann", "--user", "ann"))
        .hasMessageContaining("Duplicate user 'ann'");
  }

  @Test
  void requirepassHoldsWhenTheFileLeavesOutTheDefaultUser() throws IOException {
    String file = write("users.acl", "user ann on\n");
    try (TestServer server = new TestServer("--aclfile", file, "--requirepass", "pw")) {
      Dialogue.check(server, "PING -> NOAUTH...\nAUTH pw -> OK\nACL LOAD -> OK");
      Dialogue.check(server, "PING -> NOAUTH...");
    }
  }

  @Test
  void aFailedConfigSetLeavesThePasswordsAlone() {
    try (TestServer server = new TestServer()) {
      server
          .state()
          .config
          .onChange(
              () -> {
                throw new ConfigException("refused");
              },
              Directives.HZ);
      Dialogue.check(
          server,
          """
          ACL SETUSER default >kept -> OK
          CONFIG SET requirepass lost hz 20 -> ERR CONFIG SET failed...
          AUTH lost -> WRONGPASS...
          AUTH kept -> OK
          CONFIG SET requirepass new -> OK
          AUTH kept -> WRONGPASS...
          """);
    }
  }
}
