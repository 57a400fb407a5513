package dev.ebb.commands.stream;

import dev.ebb.dispatch.Call;
import dev.ebb.store.type.StreamGroup;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the removal of an entry does about the groups that still refer to it. */
enum References {
  /** They keep its ID pending. */
  KEEPREF,
  /** They forget it. */
  DELREF,
  /** It stays until all of them have read and acknowledged it. */
  ACKED;

  private static final List<References> ALL = List.of(values());
  static final String SYNTAX = "[KEEPREF | DELREF | ACKED]";

  /** Returns null if the argument is none of these words. */
  static @Nullable References at(Call call, int index) {
    return call.optionOrNullAt(index, ALL);
  }

  /** Whether an entry has to stay. */
  boolean hold(StreamValue stream, StreamId id) {
    for (long i = this == ACKED ? stream.groupCount() : 0; i > 0; i--) {
      StreamGroup group = stream.groupAt(i - 1);
      if (group.lastId().isBefore(id) || group.pending().get(id) != null) {
        return true;
      }
    }
    return false;
  }

  /** Prepares the removal of an entry. Returns whether that changed anything. */
  boolean release(StreamValue stream, StreamId id) {
    boolean changed = false;
    for (long i = this == DELREF ? stream.groupCount() : 0; i > 0; i--) {
      changed |= stream.groupAt(i - 1).pending().remove(id);
    }
    return changed;
  }
}
