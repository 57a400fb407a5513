package dev.ebb.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SORT with patterns, on Ebb and on a real Redis, wherever Redis fixes the order. */
class SortDifferentialTest {
  private final Dice dice = new Dice(Long.getLong("ebb.seed", 1));

  @Test
  void patternsAndOptionsGiveRedissAnswers() throws IOException {
    try (Duel duel = new Duel(3)) {
      for (int i = 0; i < 40; i++) {
        duel.run("RPUSH", "list", "" + dice.below(30));
        duel.run("SADD", "set", "" + dice.below(30));
        duel.run("ZADD", "zset", dice.integer(), "" + dice.below(30));
        duel.run("SET", "w" + dice.below(30), dice.integer());
        duel.run("SET", "t" + dice.below(30) + "->", dice.text("ab", dice.below(12)));
        duel.run("HSET", "h" + dice.below(30), "f", dice.integer());
      }
      int listed = 0;
      for (int i = 0; i < 1500; i++) {
        listed += duel.run(request()) instanceof List<?> reply ? reply.size() : 0;
      }
      assertThat(listed).isGreaterThan(10_000);
      duel.compareData();
    }
  }

  private List<String> request() {
    String key = dice.pick("list", "list", "set", "zset", "absent", "h1");
    List<String> request = new ArrayList<>(List.of("SORT", key, dice.pick("ASC", "DESC")));
    boolean alpha = dice.oneIn(2);
    boolean weighted = dice.oneIn(2) && (key.equals("list") || (!alpha && key.equals("set")));
    if (alpha) {
      request.add("ALPHA");
    }
    if (weighted) {
      request.addAll(List.of("BY", pattern()));
    } else if (dice.oneIn(3)) {
      request.addAll(List.of("BY", "nosort"));
    }
    // Redis's sort of a part is not stable.
    if (!(weighted && alpha) && dice.oneIn(2)) {
      request.addAll(List.of("LIMIT", dice.integer(), dice.integer()));
    }
    for (int gets = dice.below(3); gets > 0; gets--) {
      request.addAll(List.of("GET", dice.oneIn(3) ? dice.pick("#", "plain") : pattern()));
    }
    if (dice.oneIn(4)) {
      request.addAll(List.of("STORE", "stored"));
    }
    return request;
  }

  private String pattern() {
    return dice.pick("w*", "t*->", "h*->f", "h*->none", "h*", "w*->f");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", " 1", "1 ", "1\0x", "0x10", "-inf", "nan", "1e999", "1e-999", "1e-310", "-0"})
  void oddNumbersAreReadAlike(String number) throws IOException {
    try (Duel duel = new Duel(2)) {
      assertThat(duel.run("RPUSH", "k", "2", number, "0", "-1")).isEqualTo(4L);
      duel.run("SORT", "k");
    }
  }
}
