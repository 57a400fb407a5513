package dev.ebb.commands.set;

import dev.ebb.command.Call;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.Draft;
import dev.ebb.store.type.SetValue;
import dev.ebb.store.type.ValueType;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The sets that a range of arguments names. However many there are, two are open at a time. */
final class Operands {
  private final Call call;
  private final int first;
  private final int end;
  private final int smallest;

  /** Reads each key once, and refuses one of another type. */
  Operands(Call call, int first, int end) {
    this.call = call;
    this.first = first;
    this.end = end;
    int smallestSoFar = first;
    long leastSize = Long.MAX_VALUE;
    for (int i = first; i < end; i++) {
      call.releaseEntries();
      long size = call.read(i, ValueType.SET).set().size();
      if (size < leastSize) {
        leastSize = size;
        smallestSoFar = i;
      }
    }
    this.smallest = smallestSoFar;
  }

  /** Shows the members of every set, with repeats. */
  void forEachMember(Consumer<Bytes> sink) {
    for (int i = first; i < end; i++) {
      call.releaseEntries();
      select(setAt(i), member -> true, Long.MAX_VALUE, sink);
    }
  }

  /** Shows up to {@code limit} of the members that all sets have, and returns their number. */
  long intersect(long limit, Consumer<Bytes> sink) {
    return narrow(smallest, true, limit, sink);
  }

  /** Shows the members that only the first set has. */
  void subtract(Consumer<Bytes> sink) {
    narrow(first, false, Long.MAX_VALUE, sink);
  }

  /**
   * Keeps those of one set's members that each other set has, or lacks. The last step feeds the
   * sink, so two sets need no working set.
   */
  private long narrow(int start, boolean shared, long limit, Consumer<Bytes> sink) {
    int last = start == end - 1 ? end - 2 : end - 1;
    try (Draft kept = call.newDraft()) {
      boolean narrowed = false;
      for (int i = first; i <= last; i++) {
        if (i == start) {
          continue;
        }
        call.releaseEntries();
        SetValue candidates = narrowed ? kept.set() : setAt(start);
        SetValue other = setAt(i);
        Predicate<Bytes> stays = member -> other.find(member) == shared;
        if (i == last) {
          return select(candidates, stays, limit, sink);
        }
        if (narrowed && !shared && other.size() < candidates.size()) {
          select(other, member -> true, Long.MAX_VALUE, candidates::remove);
        } else if (!replace(kept, candidates, stays)) {
          return 0;
        }
        narrowed = true;
      }
    }
    return select(setAt(start), member -> true, limit, sink);
  }

  /** Returns false, and leaves the draft as it is, if no member stays. */
  private boolean replace(Draft kept, SetValue candidates, Predicate<Bytes> stays) {
    try (Draft fewer = call.newDraft()) {
      boolean any = select(candidates, stays, Long.MAX_VALUE, fewer.set()::add) > 0;
      if (any) {
        fewer.moveTo(kept);
      }
      return any;
    }
  }

  private SetValue setAt(int index) {
    return call.peek(index).set();
  }

  private static long select(
      SetValue set, Predicate<Bytes> wanted, long limit, Consumer<Bytes> sink) {
    long count = 0;
    for (boolean more = set.first(); more && count < limit; more = set.next()) {
      if (wanted.test(set.element())) {
        sink.accept(set.element());
        count++;
      }
    }
    return count;
  }
}
