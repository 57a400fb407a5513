package dev.ebb.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Random transactions, whose watched keys meet random requests, on Ebb and on a real Redis. */
class TransactionDifferentialTest {
  private static final int TRANSACTIONS = Integer.getInteger("ebb.requests", 15_000) / 5;

  private final Dice dice = new Dice(Long.getLong("ebb.seed", 1));

  /** The families whose replies do not depend on chance. */
  private final List<Generator> generators =
      List.of(
          new StringGenerator(),
          new KeyGenerator(),
          new ExpiryGenerator(),
          new DatabaseGenerator());

  @ParameterizedTest(name = "RESP{0}")
  @ValueSource(ints = {2, 3})
  void transactionsRunAndAbortAsInRedis(int protocol) throws IOException {
    int completed = 0;
    try (Duel duel = new Duel(protocol)) {
      for (int i = 0; i < TRANSACTIONS; i++) {
        List<String> disturbance = request();
        if (AllowedDifferences.name(disturbance).equals("SWAPDB")) {
          duel.compareData(); // Reclaims lapsed keys, as only Ebb would if they came to be watched.
        }
        for (String key : List.of(dice.key(), dice.key(), dice.key())) {
          // Ebb's WATCH reclaims a key that has lapsed, and Redis's leaves that for later.
          duel.run("EXISTS", key);
          duel.run("WATCH", key);
        }
        duel.run(disturbance);
        List<List<String>> parts = Stream.generate(this::request).limit(dice.below(5)).toList();
        completed += duel.runTransaction(parts) instanceof List ? 1 : 0;
      }
      duel.compareData();
    }
    assertThat(completed).isBetween(TRANSACTIONS / 2, TRANSACTIONS - 1);
  }

  /** Leaves out what can be compared only with further requests in between. */
  private List<String> request() {
    while (true) {
      Generator generator = dice.pick(generators);
      String command = dice.pick(List.copyOf(generator.commands()));
      List<String> request = dice.spoil(generator.request(command, dice));
      if (dice.below(10) < generator.weight(command)
          && !AllowedDifferences.walksKeys(request)
          && !AllowedDifferences.addsFloats(request)
          && !AllowedDifferences.mayGetAReplyTooMany(request)) {
        return request;
      }
    }
  }
}
