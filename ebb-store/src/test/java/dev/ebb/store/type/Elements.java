package dev.ebb.store.type;

import java.util.random.RandomGenerator;

/** Draws the elements for the tests of collections. */
record Elements(RandomGenerator random, int distinct, int longOneIn) {
  /** Some runs stay about the packed size, and others grow trees of several levels. */
  static Elements draw(RandomGenerator random) {
    int[] sizes = {20, 150, 2_000, 60_000};
    int[] longOneIn = {3, 50, Integer.MAX_VALUE};
    return new Elements(random, sizes[random.nextInt(4)], longOneIn[random.nextInt(3)]);
  }

  /** One of {@link #distinct} strings, among them every form that a row has for a string. */
  String next() {
    int number = random.nextInt(distinct);
    int[] lengths = {250, 252, 254, 600, 897, 900, 5_000};
    int padding = number % longOneIn == 1 ? lengths[number % lengths.length] : 0;
    return number == 0 ? "" : "\u00fe".repeat(padding) + number;
  }

  int steps() {
    return Math.max(3_000, 2 * distinct);
  }

  /** The first half of a run mostly adds, and the second mostly removes. */
  boolean adds(int step) {
    return random.nextInt(10) < (step < steps() / 2 ? 9 : 3);
  }
}
