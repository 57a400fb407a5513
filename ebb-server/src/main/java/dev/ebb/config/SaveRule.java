package dev.ebb.config;

import java.util.List;

/** Asks for a snapshot when this many seconds and changes have come since the last. */
public record SaveRule(long seconds, long changes) {
  List<String> words() {
    return List.of(Long.toString(seconds), Long.toString(changes));
  }
}
