package dev.ebb.store.bytes;

import static dev.ebb.store.Fixtures.newPool;
import static dev.ebb.store.Fixtures.randomBytes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.memory.Heap;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.memory.Span;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyedHashTest {
  private final SplittableRandom random = new SplittableRandom(1);
  private final KeyedHash hash = new KeyedHash(random);

  @Test
  void dependsOnContentAlone() {
    try (PagePool pool = newPool()) {
      long address = new Heap(pool, new Meter(), (from, to) -> {}).allocate(1024);
      for (int length = 0; length < 800; length++) {
        byte[] padded = randomBytes(random, length + 6);
        Bytes range = Bytes.of(padded).range(3, length);
        pool.memory().write(address, range, 0, length);
        List<Bytes> forms =
            List.of(
                range,
                new Slice().wrap(padded, 3, length),
                new Span(pool.memory()).wrap(address, length));

        assertThat(forms).extracting(hash::of).containsOnly(hash.of(Bytes.of(range.toArray())));
      }
    }
  }

  @Test
  void everyByteAndTheLengthCount() {
    Set<Long> hashes = new HashSet<>();
    int keys = 0;
    for (int length = 0; length < 530; length++) {
      for (int changed = -1; changed < length; changed++, keys++) {
        byte[] key = new byte[length];
        if (changed >= 0) {
          key[changed] = (byte) 0x80;
        }
        hashes.add(hash.of(Bytes.of(key)));
      }
    }
    assertThat(hashes.size()).isEqualTo(keys);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "k:", "key:00000", "session:0123456789abcdef:user:"})
  void spreadsSequentialKeysEvenlyOverTheTopBits(String prefix) {
    for (int seed = 0; seed < 8; seed++) {
      KeyedHash seeded = new KeyedHash(new SplittableRandom(seed));
      int[] buckets = new int[1024];
      for (int i = 0; i < 64 * buckets.length; i++) {
        buckets[(int) (seeded.of(Bytes.ofLatin1(prefix + i)) >>> 54)]++;
      }
      double chiSquare = Arrays.stream(buckets).mapToDouble(n -> (n - 64) * (n - 64) / 64.0).sum();

      // Five standard deviations around the mean for 1023 degrees of freedom.
      assertThat(chiSquare).isBetween(797.0, 1249.0);
    }
  }

  @Test
  void anotherSeedGivesUnrelatedHashes() {
    KeyedHash other = new KeyedHash(new SplittableRandom(2));
    double differingBits =
        IntStream.range(0, 2000)
            .mapToObj(i -> Bytes.ofLatin1("k" + i))
            .mapToInt(key -> Long.bitCount(hash.of(key) ^ other.of(key)))
            .average()
            .orElseThrow();

    assertThat(differingBits).isBetween(31.0, 33.0);
  }
}
