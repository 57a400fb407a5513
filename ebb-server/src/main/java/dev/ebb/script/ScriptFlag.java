package dev.ebb.script;

import dev.ebb.text.Words;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a script's shebang, or a function's registration, declares. */
public enum ScriptFlag {
  NO_WRITES,
  ALLOW_OOM,
  ALLOW_STALE,
  NO_CLUSTER,
  ALLOW_CROSS_SLOT_KEYS;

  /** As scripts spell it. */
  public String word() {
    return Words.of(this);
  }

  static @Nullable ScriptFlag named(String word) {
    return Stream.of(values()).filter(flag -> flag.word().equals(word)).findFirst().orElse(null);
  }
}
