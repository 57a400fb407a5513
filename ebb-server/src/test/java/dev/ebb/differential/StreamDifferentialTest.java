package dev.ebb.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Stream commands alone, on streams that start anew before their IDs outrun those being drawn. */
class StreamDifferentialTest {
  private static final int REQUESTS = Integer.getInteger("ebb.requests", 15_000);
  private static final int REQUESTS_PER_ROUND = 150;

  @ParameterizedTest(name = "RESP{0}")
  @ValueSource(ints = {2, 3})
  void youngStreamsGiveRedissAnswers(int protocol) throws IOException {
    Dice dice = new Dice(Long.getLong("ebb.seed", 1) * 10 + protocol);
    Generator generator = new StreamGenerator();
    List<String> commands =
        generator.commands().stream()
            .flatMap(name -> Stream.generate(() -> name).limit(generator.weight(name)))
            .toList();
    try (Duel duel = new Duel(protocol)) {
      for (int round = 0; round < REQUESTS / REQUESTS_PER_ROUND; round++) {
        duel.run("XGROUP", "CREATE", "stream0", "g0", "0", "MKSTREAM");
        for (int i = 0; i < REQUESTS_PER_ROUND; i++) {
          List<String> request = dice.spoil(generator.request(dice.pick(commands), dice));
          if (!AllowedDifferences.meetsAFaultOfRedis(request)) {
            duel.run(request);
          }
        }
        assertThat(duel.compareData()).isPositive();
        duel.run("FLUSHALL");
      }
    }
  }
}
