package dev.ebb.store.memory;

import static dev.ebb.store.Fixtures.MB;
import static dev.ebb.store.Fixtures.anyMagnitude;
import static dev.ebb.store.Fixtures.assertContent;
import static dev.ebb.store.Fixtures.newPool;
import static dev.ebb.store.Fixtures.randomBytes;
import static dev.ebb.store.Fixtures.repeatWhile;
import static dev.ebb.store.Fixtures.tidy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapTest {
  private final PagePool pool = newPool();
  private final Meter meter = new Meter();
  private final Map<Long, byte[]> contents = new HashMap<>();
  private final Map<Long, Integer> positions = new HashMap<>();
  private final List<Long> addresses = new ArrayList<>();
  private final Heap heap = new Heap(pool, meter, this::moved);
  private int moves;

  private void moved(long from, long to) {
    assertThat(contents.put(to, contents.remove(from))).isNull();
    positions.put(to, positions.remove(from));
    addresses.set(positions.get(to), to);
    moves++;
  }

  private void allocate(byte[] content) {
    long address = heap.allocate(content.length);
    pool.memory().write(address, content, 0, content.length);
    assertThat(contents.put(address, content)).isNull();
    positions.put(address, addresses.size());
    addresses.add(address);
  }

  private void freeAt(int position) {
    long address = addresses.get(position);
    long last = addresses.get(addresses.size() - 1);
    addresses.set(position, last);
    positions.put(last, position);
    addresses.remove(addresses.size() - 1);
    positions.remove(address);
    byte[] content = contents.remove(address);
    assertContent(new Span(pool.memory()).wrap(address, content.length), content);
    heap.free(address);
  }

  @AfterEach
  void contentSurvivedAndMemoryReturnsToZero() {
    try (pool) {
      assertThat(meter.bytes())
          .isEqualTo(
              contents.values().stream()
                  .mapToLong(bytes -> SizeClasses.roundUp(bytes.length))
                  .sum());
      while (!addresses.isEmpty()) {
        freeAt(0);
      }
      tidy(pool);
      assertThat(meter.bytes()).isZero();
      assertThat(pool.pagedBytes()).isZero();
      assertThat(pool.mappedBytes()).isLessThanOrEqualTo(MB);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void allocationsKeepTheirContentWhileCompactionRuns(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    for (int step = 0; step < 120_000; step++) {
      boolean growing = step / 20_000 % 2 == 0;
      if (addresses.isEmpty() || random.nextInt(10) < (growing ? 9 : 1)) {
        allocate(randomBytes(random, 1 + (int) anyMagnitude(random, 13)));
      } else {
        freeAt(random.nextInt(addresses.size()));
      }
      if (step % 1000 == 0) {
        pool.reviewFreePages();
      }
      if (step % 10 == 0 && !pool.compactSome()) {
        pool.shrinkSome();
      }
    }
    assertThat(moves).isPositive();
  }

  @ParameterizedTest
  @ValueSource(ints = {60, 1000, 8192})
  void scatteredSurvivorsPinNeitherPagesNorBlocks(int size) {
    SplittableRandom random = new SplittableRandom(size);
    while (meter.bytes() < 8 * MB) {
      allocate(randomBytes(random, size));
    }
    while (meter.bytes() > MB) {
      freeAt(random.nextInt(addresses.size()));
    }

    tidy(pool);

    assertThat(pool.pagedBytes()).isLessThan(MB + MB / 15 + 2 * Page.BYTES);
    assertThat(pool.mappedBytes()).isLessThanOrEqualTo(3 * MB);
  }

  @Test
  void retiredHeapIsReleasedByThePageAndNeverMoved() {
    Heap retired = new Heap(pool, meter, (from, to) -> fail("a dead allocation was moved"));
    long[] dead = LongStream.range(0, 50_000).map(i -> retired.allocate(100)).toArray();
    for (int i = 0; i < dead.length; i += 2) {
      retired.free(dead[i]);
    }
    long pages = pool.pagedBytes() / Page.BYTES;

    retired.retire();
    tidy(pool);

    assertThat(repeatWhile(retired::releaseOnePage)).isEqualTo(pages);
  }
}
