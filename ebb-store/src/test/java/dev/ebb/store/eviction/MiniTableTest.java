package dev.ebb.store.eviction;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class MiniTableTest {
  @Test
  void findsEachKeyAndTheNearestDeadline() {
    var table = new MiniTable();
    var random = new SplittableRandom(1);
    Set<Long> held = new HashSet<>();
    for (int step = 0; step < 30_000; step++) {
      // Ids that differ only in their top half have equal entries in the index.
      long id = (long) random.nextInt(3) << 40 | random.nextInt(2_000) * 4099L;
      int row = table.find(id);
      assertThat(row != MiniTable.ABSENT).isEqualTo(held.contains(id));
      if (row != MiniTable.ABSENT && random.nextInt(4) == 0) {
        table.remove(row);
        held.remove(id);
      } else {
        held.add(id);
        table.fill(
            row == MiniTable.ABSENT ? table.add(id) : row,
            MiniTable.MAX_BYTES,
            random.nextInt(100_000),
            random.nextBoolean());
      }
      if (step % 10 == 9) {
        OptionalInt nearest =
            IntStream.range(0, table.size()).filter(table::isEvictable).map(table::deadline).min();
        int soonest = table.soonest();
        assertThat(
                soonest == MiniTable.ABSENT
                    ? OptionalInt.empty()
                    : OptionalInt.of(table.deadline(soonest)))
            .isEqualTo(nearest);
        if (soonest != MiniTable.ABSENT) {
          assertThat(table.bytes(soonest)).isEqualTo(MiniTable.MAX_BYTES);
          held.remove(table.id(soonest));
          table.remove(soonest);
        }
      }
    }
  }
}
