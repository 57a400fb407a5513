package dev.ebb.commands.set;

import dev.ebb.dispatch.Call;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.SetValue;
import dev.ebb.store.type.ValueType;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The sets that a range of arguments names. However many there are, three are open at a time. */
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
    call.releaseEntries();
    int next = smallest == first ? first + 1 : first;
    SetValue second = next < end ? setAt(next) : null;
    Predicate<Bytes> isShared =
        member -> second == null || (second.find(member) && isInAll(member, next + 1));
    return select(setAt(smallest), isShared, limit, sink);
  }

  /** Shows the members that only the first set has. */
  void subtract(SetValue result) {
    call.releaseEntries();
    SetValue second = first + 1 < end ? setAt(first + 1) : null;
    select(
        setAt(first),
        member -> second == null || !second.find(member),
        Long.MAX_VALUE,
        result::add);
    for (int i = first + 2; i < end && result.size() > 0; i++) {
      call.releaseEntries();
      result.removeAll(setAt(i));
    }
  }

  private boolean isInAll(Bytes member, int from) {
    for (int i = from; i < end; i++) {
      if (i != smallest && !call.peekBriefly(i).set().find(member)) {
        return false;
      }
    }
    return true;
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
