package dev.ebb.commands.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.testing.Peer;
import dev.ebb.testing.Replies;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Ebb and Redis give the same replies to the same scripts, in both protocols. */
class ScriptsPeerTest {
  private static final int TIMEOUT_MILLIS = 60_000;

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void connection(int protocol) throws IOException {
    assertSameReplies(
        protocol,
        """
        PING
        PING "a\\r\\nb"
        PING a b
        ECHO ""
        ECHO
        HELLO
        HELLO 1
        HELLO 4
        HELLO three
        HELLO 3 AUTH default
        HELLO 3 SETNAME
        HELLO 3 SETNAME "a b"
        HELLO 3 SETNAME refused AUTH nobody secret
        CLIENT GETNAME
        AUTH secret
        AUTH default anything
        AUTH DEFAULT anything
        AUTH a b c
        hello 3 setname first auth default anything setname second
        CLIENT GETNAME
        RESET now
        RESET
        CLIENT GETNAME
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void passwords(int protocol) throws IOException {
    assertSameReplies(
        protocol,
        """
        CONFIG SET requirepass "s\\xffcret"
        PING
        RESET
        PING
        CLIENT ID
        HELLO
        HELLO 3 SETNAME early
        AUTH ""
        AUTH "s\\xffcre"
        AUTH "s\\xffcrets"
        AUTH nobody "s\\xffcret"
        HELLO 3 AUTH default wrong
        GET key
        AUTH "s\\xffcret"
        AUTH wrong
        CLIENT GETNAME
        RESET
        AUTH default "s\\xffcret"
        RESET
        HELLO 3 AUTH default "s\\xffcret"
        GET key
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void client(int protocol) throws IOException {
    assertSameReplies(
        protocol,
        """
        CLIENT
        CLIENT NOTHING
        CLIENT ID 1
        CLIENT SETNAME "a\\nb"
        CLIENT SETNAME "\\xe9"
        CLIENT SETNAME worker-1
        CLIENT GETNAME
        CLIENT SETNAME ""
        CLIENT GETNAME
        CLIENT SETINFO lib-name ebb
        CLIENT SETINFO Lib-Ver "1 2"
        CLIENT SETINFO colour red
        CLIENT NO-TOUCH on
        CLIENT NO-TOUCH maybe
        CLIENT NO-EVICT OFF
        CLIENT NO-EVICT maybe
        CLIENT LIST TYPE master
        CLIENT LIST TYPE slave
        CLIENT LIST TYPE odd
        CLIENT LIST TYPE
        CLIENT LIST TYPE normal pubsub
        CLIENT LIST ID
        CLIENT LIST ID 999 -1
        CLIENT LIST ID 999 x
        CLIENT KILL nowhere
        CLIENT KILL ID 999
        CLIENT KILL ID 0
        CLIENT KILL ID x
        CLIENT KILL ID 999 TYPE
        CLIENT KILL TYPE odd
        CLIENT KILL TYPE normal
        CLIENT KILL USER nobody
        CLIENT KILL USER default
        CLIENT KILL SKIPME maybe
        CLIENT KILL SKIPME no SKIPME yes
        CLIENT KILL MAXAGE x
        CLIENT KILL MAXAGE 0
        CLIENT KILL MAXAGE 100000 SKIPME no
        CLIENT KILL ADDR nowhere LADDR nowhere
        CLIENT KILL COLOUR red
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void replyModes(int protocol) throws IOException {
    assertSameReplies(
        protocol,
        """
        CLIENT REPLY maybe
        CLIENT REPLY SKIP
        ECHO skipped
        ECHO heard
        CLIENT REPLY SKIP
        CLIENT REPLY SKIP
        NOTHING
        ECHO heard
        CLIENT REPLY OFF
        CLIENT REPLY SKIP
        ECHO off
        ECHO "still off"
        SUBSCRIBE pushed
        PUBLISH pushed message
        UNSUBSCRIBE
        ECHO off
        CLIENT REPLY ON
        CLIENT REPLY OFF
        RESET
        ECHO heard
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void pubSub(int protocol) throws IOException {
    assertSameReplies(
        protocol,
        """
        UNSUBSCRIBE
        PUNSUBSCRIBE
        UNSUBSCRIBE never
        PUBLISH news unheard
        PUBSUB NUMSUB
        PUBSUB NUMSUB news ""
        PUBSUB channels a b
        SUBSCRIBE news sport news
        PSUBSCRIBE n*
        PING
        PING hello
        GET key
        PUBLISH news heard
        PUBSUB CHANNELS s*
        PUBSUB NUMSUB news other
        PUBSUB NUMPAT
        UNSUBSCRIBE sport other
        UNSUBSCRIBE
        UNSUBSCRIBE
        PUNSUBSCRIBE
        PING
        SUBSCRIBE news
        RESET
        PUBSUB CHANNELS
        SUBSCRIBE news
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void server(int protocol) throws IOException {
    assertSameReplies(
        protocol,
        """
        CONFIG GET nothing
        CONFIG GET MAXMEMORY-P*
        CONFIG GET hz h? HZ
        CONFIG GET HZ h?
        CONFIG SET hz
        CONFIG SET hz 20 timeout
        CONFIG SET hz 20 timeout never
        CONFIG GET hz
        CONFIG SET hz 20 maxmemory 1gb
        CONFIG GET maxmemory
        CONFIG SET nothing 1
        CONFIG SET dir /
        CONFIG REWRITE
        CONFIG RESETSTAT
        TIME now
        INFO nothing
        INFO CLUSTER keyspace cluster
        SHUTDOWN later
        SHUTDOWN ABORT
        SHUTDOWN ABORT NOW
        SHUTDOWN SAVE NOSAVE
        MEMORY USAGE absent
        MEMORY USAGE absent SAMPLES 0 SAMPLES 5
        MEMORY USAGE absent SAMPLES
        MEMORY USAGE absent SAMPLES -1
        MEMORY USAGE absent SAMPLES x
        MEMORY USAGE absent OTHER 1
        MEMORY PURGE
        """);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void command(int protocol) throws IOException {
    assertSameReplies(
        protocol,
        """
        COMMAND NOTHING
        COMMAND INFO GET nothing Config|Get get|x config|get|x
        COMMAND DOCS nothing
        COMMAND LIST FILTERBY PATTERN CONFIG|S*
        COMMAND LIST FILTERBY MODULE nothing
        COMMAND LIST FILTERBY ACLCAT nothing
        COMMAND LIST FILTERBY OTHER x
        COMMAND LIST FILTERBY PATTERN
        COMMAND LIST OTHER
        COMMAND GETKEYS nothing
        COMMAND GETKEYS ping
        COMMAND GETKEYS memory
        COMMAND GETKEYS memory nothing
        COMMAND GETKEYS get
        COMMAND GETKEYS get a
        COMMAND GETKEYSANDFLAGS memory usage a samples 1
        COMMAND GETKEYSANDFLAGS mset a 1 b 2 c
        COMMAND GETKEYSANDFLAGS msetex 2 a 1 b 2 EX 1
        COMMAND GETKEYS msetex 0 a 1
        COMMAND GETKEYS msetex 3 a 1
        COMMAND GETKEYSANDFLAGS rename a b
        COMMAND GETKEYSANDFLAGS lcs a b LEN
        COMMAND GETKEYSANDFLAGS set a get
        COMMAND GETKEYSANDFLAGS set a 1 nx get
        COMMAND GETKEYSANDFLAGS set a 1 ifeq 0
        COMMAND GETKEYSANDFLAGS delex ifeq
        COMMAND GETKEYSANDFLAGS delex a ifne 1
        """);
  }

  /** Line by line, since Redis leaves WRONGPASS out while earlier replies are unsent. */
  private static void assertSameReplies(int protocol, String commands) throws IOException {
    try (Peer redis = Peer.startRedis();
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), redis.port());
        TestServer ebb = new TestServer()) {
      socket.setSoTimeout(TIMEOUT_MILLIS);
      TestClient client = ebb.connect();
      for (String line : ("HELLO " + protocol + "\n" + commands + "QUIT").lines().toList()) {
        client.send(line + "\n");
        socket.getOutputStream().write((line + "\n").getBytes(ISO_8859_1));
        for (Object reply : client.replies()) {
          assertThat(withoutLocalFacts(reply))
              .as(line)
              .isEqualTo(withoutLocalFacts(Resp.decode(socket.getInputStream())));
        }
      }
      assertThat(socket.getInputStream()).as("Redis's further replies").isEmpty();
      assertThat(client.isClosed()).isTrue();
    }
  }

  /** HELLO names the client's id and the loaded modules. */
  private static Object withoutLocalFacts(Object reply) {
    boolean aggregate = reply instanceof List || reply instanceof Resp.Aggregate;
    if (!aggregate || !Replies.list(reply).contains("proto")) {
      return reply;
    }
    Map<String, Object> hello = Replies.map(reply);
    hello.replace("id", "any");
    hello.replace("modules", "any");
    return List.of(reply instanceof List ? "array" : "map", hello);
  }
}
