package dev.ebb.store.expiry;

/** The values of {@code expire-strategy}: how expired keys that nobody reads are reclaimed. */
public enum ExpireStrategy {
  /** Each key goes within milliseconds of its deadline. */
  TIMER,
  /** Random keys with a deadline are checked {@code hz} times a second, as in Redis. */
  SAMPLED,
  /** A key goes only when it is touched, or when its memory is needed. */
  LAZY
}
