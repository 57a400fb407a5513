package dev.ebb.commands.acl;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SecretsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "AUTH hunter2",
        "AUTH ann hunter2",
        "AUTH ann hunter2 hunter2",
        "HELLO 3 AUTH ann hunter2",
        "HELLO 3 AUTH hunter2",
        "HELLO 3 AUTH ann hunter2 hunter2",
        "HELLO AUTH ann hunter2",
        "ACL SETUSER ann >hunter2",
        "ACL SETUSER ann <hunter2",
        "ACL SETUSER ann #hunter2",
        "ACL SETUSER ann > hunter2",
        "ACL SETUSER ann (+get >hunter2)",
        "ACL SETUSER ann (>hunter2",
        "ACL DRYRUN default AUTH hunter2",
        "CONFIG SET requirepass hunter2",
        "CONFIG SET requirepass hunter2 hunter2 hunter2",
        "CONFIG SET requirpass hunter2",
        "CONFIG SET masterauth hunter2 hz x",
        "CONFIG SET tls-key-file-pass hunter2 tls-client-key-file-pass hunter2",
        "MIGRATE 127.0.0.1 1 absent 0 1 AUTH hunter2",
        "MIGRATE 127.0.0.1 1 absent 0 1 AUTH2 ann hunter2",
        "MIGRATE 127.0.0.1 1 absent 0 AUTH hunter2",
        "MIGRATE 127.0.0.1 1 absent AUTH hunter2",
        "MIGRATE 127.0.0.1 1 absent 0 1 AUTH ann hunter2",
        "COMMAND GETKEYS MIGRATE 127.0.0.1 1 absent 0 1 AUTH hunter2"
      })
  void noPasswordIsShown(String request) {
    try (TestServer server = new TestServer("--slowlog-log-slower-than", "0")) {
      TestClient admin = server.connect();
      TestClient monitor = server.connect();
      monitor.run("MONITOR");
      Object reply = server.connect().run((Object[]) request.split(" "));
      String slowLog = admin.run("SLOWLOG", "GET").toString();

      assertThat(slowLog).contains("[" + request.split(" ", 2)[0] + ", ");
      assertThat(String.valueOf(reply) + slowLog + monitor.replies() + admin.run("ACL", "LOG"))
          .doesNotContain("hunter2");
    }
  }
}
