package dev.ebb.effect;

import dev.ebb.store.bytes.Bytes;

/** A command that is being put together for the {@link EffectLog}. */
public interface Effect {
  /** Adds an argument of the running request. */
  Effect argument(int index);

  Effect add(Bytes bytes);

  /** Adds a short word, with one char for each byte. */
  Effect add(String word);

  Effect add(long number);

  /** Adds the arguments of the running request from {@code first} to just before {@code end}. */
  default Effect arguments(int first, int end) {
    for (int i = first; i < end; i++) {
      argument(i);
    }
    return this;
  }
}
