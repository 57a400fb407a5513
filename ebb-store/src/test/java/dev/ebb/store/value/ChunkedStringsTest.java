package dev.ebb.store.value;

import static dev.ebb.store.Fixtures.KB;
import static dev.ebb.store.Fixtures.MB;
import static dev.ebb.store.Fixtures.anyMagnitude;
import static dev.ebb.store.Fixtures.assertContent;
import static dev.ebb.store.Fixtures.newPool;
import static dev.ebb.store.Fixtures.overwritten;
import static dev.ebb.store.Fixtures.randomBytes;
import static dev.ebb.store.Fixtures.repeatWhile;
import static dev.ebb.store.Fixtures.tidy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PagePool;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChunkedStringsTest {
  private static final int LEAF = Chunks.FULL_BYTES;
  private static final int BRANCH = 1023 * LEAF;

  private final PagePool pool = newPool();
  private final Meter meter = new Meter();
  private final Garbage garbage = new Garbage();
  private final ChunkedStrings strings = new ChunkedStrings(new Chunks(pool, meter), garbage);

  @AfterEach
  void memoryReturnsToZero() {
    try (pool) {
      repeatWhile(garbage::freeSome);
      assertThat(meter.bytes()).isZero();
      assertThat(pool.pagedBytes()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, LEAF - 1, LEAF, LEAF + 1, BRANCH - 1, BRANCH, BRANCH + 1, 2 * BRANCH})
  void footprintIsWhatTheMeterShowsAtEachBoundaryAndPastIt(int length) {
    byte[] content = randomBytes(new SplittableRandom(length), length + 1);

    long string = strings.create(Bytes.of(content).range(0, length));
    assertThat(meter.bytes()).isEqualTo(ChunkedStrings.footprint(length));

    string = strings.write(string, length, Bytes.of(content).range(length, 1));
    assertThat(meter.bytes()).isEqualTo(ChunkedStrings.footprint(length + 1));
    assertContent(strings.view(string), content);
    strings.discard(string);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void writesMatchAnArrayAndGapsReadAsZeros(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    long[] names = new long[8];
    byte[][] models = new byte[names.length][0];
    for (int step = 0; step < 1500; step++) {
      int i = random.nextInt(names.length);
      if (random.nextInt(15) == 0) {
        strings.discard(names[i]);
        names[i] = ChunkedStrings.EMPTY;
        models[i] = new byte[0];
        repeatWhile(garbage::freeSome);
        tidy(pool);
      }
      int offset = random.nextBoolean() ? models[i].length : (int) anyMagnitude(random, 19);
      byte[] part = randomBytes(random, (int) anyMagnitude(random, 15));
      names[i] = strings.write(names[i], offset, Bytes.of(part));
      models[i] = overwritten(models[i], offset, part);

      assertContent(strings.view(names[i]), models[i]);
      if (part.length > 0) {
        assertThat(strings.view(names[i]).byteAt(offset)).isEqualTo(part[0]);
      }
      assertThat(meter.bytes())
          .isEqualTo(
              Arrays.stream(models)
                  .mapToLong(model -> ChunkedStrings.footprint(model.length))
                  .sum());
    }
    Arrays.stream(names).forEach(strings::discard);
  }

  @Test
  void largeStringIsFreedInSlicesAndASmallOneAtOnce() {
    strings.discard(strings.create(Bytes.of(new byte[100 * KB])));
    assertThat(meter.bytes()).isZero();

    long string = strings.write(ChunkedStrings.EMPTY, 10 * MB, Bytes.ofLatin1("x"));
    long held = meter.bytes();
    strings.discard(string);
    do {
      assertThat(held - meter.bytes()).isBetween(1L, 300L * KB);
      held = meter.bytes();
      tidy(pool);
    } while (garbage.freeSome());
    assertThat(garbage.pendingItems()).isZero();
  }
}
