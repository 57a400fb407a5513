package dev.ebb.store.keyspace;

import static dev.ebb.store.Fixtures.MB;
import static dev.ebb.store.Fixtures.anyMagnitude;
import static dev.ebb.store.Fixtures.assertContent;
import static dev.ebb.store.Fixtures.overwritten;
import static dev.ebb.store.Fixtures.randomBytes;
import static dev.ebb.store.TestStore.SLICE_NANOS;
import static dev.ebb.store.keyspace.Entry.NO_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.TestStore;
import dev.ebb.store.TestStore.Removal;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.bytes.Slice;
import dev.ebb.store.expiry.ExpireStrategy;
import dev.ebb.store.memory.MemoryExhaustedException;
import dev.ebb.store.memory.PagePool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KeyspaceTest {
  private static final int DATABASES = 3;

  private record Value(Slice bytes, long deadline) {}

  @AutoClose private final TestStore cache = new TestStore(1);
  private final List<Map<String, Value>> model = new ArrayList<>();
  private SplittableRandom random = new SplittableRandom(1);

  @ParameterizedTest
  @EnumSource(ExpireStrategy.class)
  void matchesAMapWhileBackgroundWorkGoesOn(ExpireStrategy strategy) {
    random = new SplittableRandom(strategy.name().hashCode());
    cache.use(strategy);
    cache.nanosPerReading = SLICE_NANOS / 2;
    Stream.generate(HashMap<String, Value>::new).limit(DATABASES).forEach(model::add);
    for (int step = 1; step <= 100_000; step++) {
      changeSomeKey(step / 10_000 % 2 == 0);
      if (step % 5 == 0) {
        cache.advance(random.nextInt(3));
        cache.store.runSlice(SLICE_NANOS);
      }
      if (step % 200 == 0) {
        cache.store.keepHouse(500_000_000);
      }
      if (step % 5000 == 0) {
        assertScansMatchModel();
        swapOrFlush();
      }
    }
    assertScansMatchModel();

    for (int database = 0; database < DATABASES; database++) {
      for (String key : model.get(database).keySet()) {
        cache.entry(database, key).delete();
      }
    }
    cache.settle();
    cache.assertHoldsNoMemory();
  }

  private void swapOrFlush() {
    int first = random.nextInt(DATABASES);
    int second = random.nextInt(DATABASES);
    if (random.nextInt(3) == 0) {
      cache.keyspace.flush(first);
      model.get(first).clear();
    } else {
      cache.keyspace.swap(first, second);
      Collections.swap(model, first, second);
    }
  }

  private void changeSomeKey(boolean growing) {
    int database = random.nextInt(DATABASES);
    String key = anyKey();
    Entry entry = checkedEntry(database, key);
    Map<String, Value> keys = model.get(database);
    Value old = keys.get(key);
    int choice = random.nextInt(growing ? 7 : 20);
    if (old == null && !growing) {
      return;
    }
    if (choice < 2) {
      byte[] before = old == null ? new byte[0] : old.bytes().array();
      int offset = random.nextBoolean() ? before.length : anyLength();
      byte[] part = randomBytes(random, anyLength());
      entry.writeString(offset, Bytes.of(part));
      keys.put(
          key,
          new Value(
              Bytes.of(overwritten(before, offset, part)),
              old == null ? NO_DEADLINE : old.deadline()));
    } else if (choice < 4 || old == null) {
      Value value = new Value(Bytes.of(randomBytes(random, anyLength())), anyDeadline());
      entry.setString(value.bytes(), value.deadline());
      keys.put(key, value);
    } else if (choice == 4) {
      keys.put(key, new Value(old.bytes(), anyDeadline()));
      entry.setDeadline(keys.get(key).deadline());
    } else if (choice == 5) {
      copyOrMove(database, key, entry);
    } else {
      entry.delete();
      keys.remove(key);
    }
    assertHolds(entry, keys.get(key));
  }

  private void copyOrMove(int database, String key, Entry source) {
    int targetDatabase = random.nextInt(DATABASES);
    String targetKey = anyKey();
    if (targetDatabase == database && targetKey.equals(key)) {
      return;
    }
    Entry target = checkedEntry(targetDatabase, targetKey);
    Value value = model.get(database).get(key);
    model.get(targetDatabase).put(targetKey, value);
    if (random.nextBoolean()) {
      source.copyTo(target);
    } else {
      source.moveTo(target);
      model.get(database).remove(key);
    }
    assertHolds(target, value);
  }

  private String anyKey() {
    int number = random.nextInt(1500);
    return number == 0
        ? ""
        : "\0ÿ".repeat(number % 20 == 0 ? 120 + number % 13 : number % 7) + number;
  }

  private int anyLength() {
    return switch (random.nextInt(20)) {
      case 0 -> Entry.MAX_INLINE_BYTES + random.nextInt(-2, 3);
      case 1 -> (int) anyMagnitude(random, 19);
      case 2, 3, 4, 5, 6, 7 -> 900;
      default -> (int) anyMagnitude(random, 7);
    };
  }

  private long anyDeadline() {
    return random.nextInt(3) == 0 ? NO_DEADLINE : cache.now() + anyMagnitude(random, 45);
  }

  private boolean isExpired(Value value) {
    return value.deadline() != NO_DEADLINE && value.deadline() < cache.now();
  }

  private Entry checkedEntry(int database, String key) {
    Entry entry = cache.entry(database, key);
    assertHolds(
        entry,
        model
            .get(database)
            .computeIfPresent(key, (unused, value) -> isExpired(value) ? null : value));
    return entry;
  }

  private static void assertHolds(Entry entry, Value value) {
    assertThat(entry.exists()).isEqualTo(value != null);
    if (value != null) {
      assertThat(entry.deadline()).isEqualTo(value.deadline());
      assertContent(entry.string(), value.bytes().array());
    }
  }

  private void assertScansMatchModel() {
    for (int number = 0; number < DATABASES; number++) {
      Database database = cache.keyspace.database(number);
      Map<String, Value> keys = model.get(number);
      keys.values().removeIf(this::isExpired);
      Set<String> seen = new HashSet<>();
      long cursor = 0;
      do {
        cursor =
            database.scan(
                cursor,
                random.nextInt(1, 200),
                entry -> {
                  seen.add(entry.key().toLatin1());
                  assertHolds(entry, keys.get(entry.key().toLatin1()));
                });
      } while (cursor != 0);

      assertThat(seen).isEqualTo(keys.keySet());
      assertThat(database.size()).isEqualTo(keys.size());
      assertThat(database.timers().keys())
          .isEqualTo(
              keys.values().stream().filter(value -> value.deadline() != NO_DEADLINE).count());
    }
  }

  @Test
  void flushEmptiesAtOnceAndFreesInSlices() {
    cache.fill("k", 100_000, cache.now() + 10);
    cache.set("large", MB, NO_DEADLINE);
    cache.set("long".repeat(100), 1, NO_DEADLINE);
    cache.nanosPerReading = SLICE_NANOS;

    cache.keyspace.flush(0);
    cache.advance(11);

    assertThat(cache.size()).isZero();
    assertThat(cache.store.usedBytes()).isGreaterThan(4 * MB);
    assertThat(cache.settle()).isGreaterThan(1);
    assertThat(cache.expired).isEmpty();
    cache.assertHoldsNoMemory();
  }

  @Test
  void swappedKeysExpireUnderTheirNewNumber() {
    cache.set("key", 1, cache.now());
    cache.keyspace.swap(0, 9);
    cache.advance(1);
    cache.settle();

    assertThat(cache.expired).containsExactly(new Removal(9, "key", 1));
  }

  @Test
  void expiredKeyIsNeverDrawn() {
    cache.set("key", 1, cache.now());
    Entry entry = cache.keyspace.newEntry();
    assertThat(cache.keyspace.database(0).drawKey(entry).key().toLatin1()).isEqualTo("key");

    cache.advance(1);

    assertThat(cache.keyspace.database(0).drawKey(entry).exists()).isFalse();
    assertThat(cache.size()).isZero();
  }

  @Test
  void largeValueIsNotCopiedByARenameOrADeadline() {
    cache.set("from", 8 * MB, NO_DEADLINE);
    long mapped = cache.pool.mappedBytes();

    cache.entry("from").setDeadline(cache.now() + 5);
    cache.entry("from").writeString(8 * MB, Bytes.ofLatin1("tail"));
    cache.entry("from").moveTo(cache.entry(1, "to"));

    assertThat(cache.entry(1, "to").string().length()).isEqualTo(8 * MB + 4);
    assertThat(cache.pool.mappedBytes()).isLessThanOrEqualTo(mapped + MB);
  }

  @Test
  void largeWriteThatMeetsTheCeilingLeavesNothingBehind() {
    String longKey = "k".repeat(6000);
    try (TestStore small = new TestStore(1, new PagePool(5 * MB, Runnable::run))) {
      int refused = 0;
      for (int length = MB / 2; length < MB; length += 4001) {
        try {
          small.set(longKey, length, NO_DEADLINE);
          small.entry(longKey).delete();
        } catch (MemoryExhaustedException e) {
          refused++;
        }
        small.settle();
        small.assertHoldsNoMemory();
      }
      assertThat(refused).isBetween(1, 100);
    }
  }
}
