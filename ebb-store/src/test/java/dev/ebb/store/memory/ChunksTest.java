package dev.ebb.store.memory;

import static dev.ebb.store.Fixtures.anyMagnitude;
import static dev.ebb.store.Fixtures.assertContent;
import static dev.ebb.store.Fixtures.newPool;
import static dev.ebb.store.Fixtures.randomBytes;
import static dev.ebb.store.Fixtures.tidy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChunksTest {
  private record Chunk(int handle, Slice content) {}

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void handlesOutlastResizingAndCompaction(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    try (PagePool pool = newPool()) {
      Meter meter = new Meter();
      Chunks chunks = new Chunks(pool, meter);
      Span view = new Span(pool.memory());
      List<Chunk> live = new ArrayList<>();
      for (int step = 0; step < 60_000 || !live.isEmpty(); step++) {
        byte[] content = randomBytes(random, (int) anyMagnitude(random, 12));
        boolean growing = step < 60_000 && step / 20_000 != 1;
        int handle;
        if (live.isEmpty() || random.nextInt(10) < (growing ? 8 : 0)) {
          handle = chunks.allocate(content.length);
        } else {
          Collections.swap(live, random.nextInt(live.size()), live.size() - 1);
          Chunk old = live.remove(live.size() - 1);
          handle = old.handle();
          assertContent(
              view.wrap(chunks.address(handle), old.content().length()), old.content().array());
          if (random.nextInt(4) > 0) {
            chunks.free(handle);
            continue;
          }
          chunks.resize(handle, content.length);
          int kept = Math.min(content.length, old.content().length());
          assertContent(
              view.wrap(chunks.address(handle), kept), Arrays.copyOf(old.content().array(), kept));
        }
        assertThat(handle).isNotEqualTo(Chunks.NONE);
        pool.memory().write(chunks.address(handle), content, 0, content.length);
        live.add(new Chunk(handle, Bytes.of(content)));
        if (random.nextInt(500) == 0) {
          tidy(pool);
          assertThat(meter.bytes())
              .isEqualTo(
                  live.stream()
                      .mapToLong(chunk -> Chunks.footprint(chunk.content().length()))
                      .sum());
        }
      }
      assertThat(meter.bytes()).isZero();
      assertThat(pool.pagedBytes()).isZero();
    }
  }
}
