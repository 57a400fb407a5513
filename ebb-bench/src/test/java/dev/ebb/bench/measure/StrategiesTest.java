package dev.ebb.bench.measure;

import static dev.ebb.bench.testing.Tables.column;
import static dev.ebb.bench.testing.Tables.number;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.bench.measure.Strategies.Setup;
import dev.ebb.bench.testing.Redis;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import picocli.CommandLine;

class StrategiesTest {
  @RegisterExtension final Redis redis = new Redis();

  /**
   * Redis has no expire-strategy, but its sampling differs by hz, which exercises the same code.
   */
  @Test
  void eachSetupGetsARowAndTheServerIsLeftAsItWas() {
    var strategies =
        new Strategies(
            List.of(new Setup("rare", Map.of("hz", "1")), new Setup("often", Map.of("hz", "100"))));
    var out = new StringWriter();
    var err = new StringWriter();

    int status =
        new CommandLine(strategies)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(
                "--port",
                redis.port(),
                "--rate=1000",
                "--ttl=0.1",
                "--duration=0.2",
                "--background=1000");

    assertThat(status).as(err.toString()).isZero();
    Map<String, String> expiredHeld = column(out, 3);
    assertThat(expiredHeld.keySet()).containsExactly("rare", "often");
    // Only the 300 short-lived keys can count, never the background.
    assertThat(expiredHeld.values())
        .allSatisfy(cell -> assertThat(number(cell)).isBetween(0.0, 300.0));
    assertThat(redis.directive("hz")).isEqualTo("10");
    assertThat(redis.call("DBSIZE").number()).isZero();
  }
}
