package dev.ebb.commands.zset;

/** How a member's scores in several sets become one. */
enum Aggregate {
  SUM,
  MIN,
  MAX,
  /** A sum in which every score is 1. */
  COUNT;

  /** A score that is not a number, as infinity times 0, loses every comparison. */
  double of(double soFar, double score) {
    return switch (this) {
      case SUM, COUNT -> orZero(soFar + score);
      case MIN -> score < soFar ? score : soFar;
      case MAX -> score > soFar ? score : soFar;
    };
  }

  static double orZero(double score) {
    return Double.isNaN(score) ? 0 : score;
  }
}
