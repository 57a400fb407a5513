package dev.ebb.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.dispatch.Command;
import dev.ebb.dispatch.Flag;
import dev.ebb.lua.value.LuaValues;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.testing.Resp;
import dev.ebb.testing.TestClient;
import dev.ebb.testing.TestServer;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Every command does the same, and gives the same reply, when a script calls it. */
class ScriptedCommandsTest {
  private static final String RELAY = "return redis.pcall(unpack(ARGV))";
  private static final int REQUESTS = 20_000;

  @AutoClose private final TestServer direct = new TestServer();
  @AutoClose private final TestServer scripted = new TestServer();

  @Test
  void randomRequestsGetTheSameAnswers() {
    Dice dice = new Dice(1);
    List<Generator> generators = Generator.all();
    TestClient plain = direct.connect();
    TestClient relay = scripted.connect();
    for (int i = 0; i < REQUESTS; i++) {
      Generator generator = dice.pick(generators);
      String name = dice.pick(generator.commands().stream().sorted().toList());
      List<String> request = generator.request(name, dice);
      if (worksAlikeInAScript(request)) {
        Object[] wrapped = Stream.concat(Stream.of("EVAL", RELAY, "0"), request.stream()).toArray();
        assertThat(relay.run(wrapped))
            .as("%s", request)
            .isEqualTo(asLuaHoldsIt(plain.run(request.toArray())));
      }
    }
  }

  private boolean worksAlikeInAScript(List<String> request) {
    Command command = direct.state().commands.find(Bytes.ofLatin1(request.get(0)));
    return !command.has(Flag.NOSCRIPT)
        && !command.has(Flag.BLOCKING)
        && !command.name().equals("select")
        && command.acceptsCount(request.size());
  }

  /** Lua has one nil, and its numbers are doubles. */
  private static Object asLuaHoldsIt(Object reply) {
    if (reply instanceof List<?> elements) {
      return elements.stream().map(ScriptedCommandsTest::asLuaHoldsIt).toList();
    }
    if (reply instanceof Long number) {
      return LuaValues.toLong((double) number);
    }
    return new Resp.Line('*', "-1").equals(reply) ? null : reply;
  }
}
