package dev.ebb.differential;

import java.util.List;

/** Requests for SORT whose order is fixed. {@link SortDifferentialTest} has BY and ALPHA. */
final class SortGenerator extends Generator {
  SortGenerator() {
    define(
        "SORT SORT_RO",
        dice ->
            List.of(
                key(dice),
                dice.some(
                    4,
                    "ASC",
                    "DESC",
                    List.of("LIMIT", dice.integer(), dice.integer()),
                    List.of("GET", dice.pick("#", "hash*->a", "bits*", "list*")),
                    List.of("STORE", ListGenerator.key(dice)))));
  }

  private static String key(Dice dice) {
    return dice.oneIn(2) ? ListGenerator.key(dice) : dice.pick("set", "zset") + dice.below(4);
  }
}
