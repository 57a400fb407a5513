package dev.ebb.store.memory;

import static dev.ebb.store.Fixtures.KB;
import static dev.ebb.store.Fixtures.MB;
import static dev.ebb.store.Fixtures.anyMagnitude;
import static dev.ebb.store.Fixtures.assertContent;
import static dev.ebb.store.Fixtures.newPool;
import static dev.ebb.store.Fixtures.randomBytes;
import static dev.ebb.store.Fixtures.tidy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpoolTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void bytesComeOutAsTheyWentIn(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    Bytes stream = Bytes.of(randomBytes(random, 8 * MB));
    try (PagePool pool = newPool()) {
      Meter meter = new Meter();
      Spool spool = new Spool(new Chunks(pool, meter));
      int front = 0;
      for (int end = 0; end < 7 * MB; ) {
        int count = random.nextInt(4) == 0 ? Chunks.FULL_BYTES : (int) anyMagnitude(random, 16);
        if (random.nextBoolean()) {
          Bytes part = stream.range(end, count);
          spool.append(random.nextBoolean() ? part : Bytes.of(part.toArray()));
          end += count;
        } else {
          count = Math.min(count, end - front);
          assertContent(spool.view(0, count), stream.range(front, count).toArray());
          spool.skip(count);
          front += count;
          tidy(pool);
        }
        assertThat(spool.size()).isEqualTo(end - front);
        if (spool.isEmpty()) {
          assertThat(pool.pagedBytes()).isZero();
        } else {
          int at = random.nextInt(end - front);
          assertThat(spool.view(at, 1).byteAt(0)).isEqualTo(stream.byteAt(front + at));
          assertThat(meter.bytes()).isLessThan(spool.size() * 101 / 100 + 9 * KB);
        }
      }
      spool.clear();
      assertThat(meter.bytes()).isZero();
      assertThat(pool.pagedBytes()).isZero();
    }
  }
}
