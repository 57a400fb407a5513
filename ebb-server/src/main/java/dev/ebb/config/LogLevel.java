package dev.ebb.config;

/** The values of {@code loglevel}, from the most talkative to the least. */
public enum LogLevel {
  DEBUG,
  VERBOSE,
  NOTICE,
  WARNING,
  NOTHING
}
