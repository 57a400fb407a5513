package dev.ebb.client;

import dev.ebb.store.type.ValueType;

/**
 * What a blocking command waits for. Keep it in a constant, such as {@code
 * Awaited.of(ValueType.LIST)}.
 *
 * @param type the command runs again when one of its keys has changed and holds this type
 * @param wakesOnLoss it also runs again when one of them is gone, or holds another type
 * @param nilWhenNested where it cannot block, its reply is nil instead of a nil array
 */
public record Awaited(ValueType type, boolean wakesOnLoss, boolean nilWhenNested) {
  public static Awaited of(ValueType type) {
    return new Awaited(type, false, false);
  }

  /** As for XREADGROUP, whose group goes with its key. */
  public Awaited orLoss() {
    return new Awaited(type, true, nilWhenNested);
  }

  /** As for BLMOVE, which times out with a nil array and yet answers nil inside MULTI. */
  public Awaited withNilWhenNested() {
    return new Awaited(type, wakesOnLoss, true);
  }
}
