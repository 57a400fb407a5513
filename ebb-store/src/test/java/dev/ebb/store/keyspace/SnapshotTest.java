package dev.ebb.store.keyspace;

import static dev.ebb.store.bytes.Bytes.ofLatin1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.Fixtures;
import dev.ebb.store.TestStore;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.type.CollectionValue;
import dev.ebb.store.type.HashValue;
import dev.ebb.store.type.Holder;
import dev.ebb.store.type.SortedSetValue;
import dev.ebb.store.type.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class SnapshotTest {
  @Property(tries = 30, seed = "1")
  void holdsOneMomentWhateverHappensDuringIt(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    int names = 1 << (4 + random.nextInt(10));
    try (var store = new TestStore(seed)) {
      for (int i = 0; i < 2 * names; i++) {
        change(store, random, names);
      }
      Map<String, String> expected = contents(store);
      Map<String, String> saved = new HashMap<>();
      Consumer<SavedKey> sink =
          key -> assertThat(saved.put(nameOf(key), describe(key, key.deadline()))).isNull();

      try (Snapshot snapshot = store.keyspace.snapshot(sink)) {
        while (snapshot.walkSome() || snapshot.nextFrozen() != null) {
          for (int i = random.nextInt(40); i > 0; i--) {
            change(store, random, 2 * names);
          }
          upset(store, random);
          if (snapshot.nextFrozen() != null && random.nextInt(3) == 0) {
            sink.accept(snapshot.nextFrozen());
            snapshot.releaseFrozen();
          }
        }
      }

      assertThat(saved.keySet()).isEqualTo(expected.keySet());
      expected.forEach(
          (name, value) -> assertThat(value.equals(saved.get(name))).as(name).isTrue());
    }
  }

  @Example
  void copiesOnlyTheChunksThatChange() {
    try (var store = new TestStore(1)) {
      store.set("large", 8 * Fixtures.MB, Entry.NO_DEADLINE);
      try (Snapshot snapshot = store.keyspace.snapshot(key -> {})) {
        store.entry("large").writeString(Fixtures.MB, ofLatin1("changed"));

        assertThat(snapshot.heldBytes()).isLessThan(100 * Fixtures.KB);
        assertThat(snapshot.nextFrozen().string().byteAt(Fixtures.MB)).isZero();
      }
    }
  }

  private static void change(TestStore store, RandomGenerator random, int names) {
    int number = random.nextInt(8) == 0 ? random.nextInt(10) : random.nextInt(names);
    Entry entry = store.entry(random.nextInt(2), "k" + number);
    int choice = random.nextInt(40);
    if (!entry.exists() || choice > 4) {
      for (int i = number < 10 && choice % 8 == 0 ? 300 : 1; i > 0; i--) {
        changeValue(entry, entry.exists() ? entry.type() : typeFor(number), random, store.now());
      }
    } else if (choice == 0) {
      entry.delete();
    } else if (choice == 1) {
      entry.moveTo(store.entry(random.nextInt(2), "other" + random.nextInt(names)));
    } else if (choice == 2) {
      entry.setString(ofLatin1("plain"), Entry.NO_DEADLINE);
    } else {
      entry.setDeadline(store.now() + random.nextInt(200));
    }
  }

  private static ValueType typeFor(int number) {
    return List.of(ValueType.STRING, ValueType.LIST, ValueType.SET, ValueType.ZSET, ValueType.HASH)
        .get(number % 5);
  }

  private static void changeValue(Entry entry, ValueType type, RandomGenerator random, long now) {
    Bytes element =
        ofLatin1("e".repeat(random.nextInt(50) == 0 ? 1_000 : 30) + random.nextInt(900));
    boolean removes = entry.exists() && random.nextInt(4) == 0;
    switch (type) {
      case STRING -> entry.writeString((int) Fixtures.anyMagnitude(random, 15), element);
      case LIST -> {
        if (removes) {
          entry.list().removeRange(random.nextLong(entry.list().size()), 1);
        } else {
          entry.list().insert(random.nextLong(entry.list().size() + 1), element);
        }
      }
      case SET -> entry.set().add(element);
      case ZSET -> entry.sortedSet().put(element, random.nextInt(9));
      default -> {
        if (removes) {
          entry.hash().remove(element);
        } else {
          long deadline = random.nextBoolean() ? HashValue.NO_DEADLINE : now + random.nextInt(99);
          entry.hash().put(element, ofLatin1("v".repeat(random.nextInt(1_000))), deadline);
        }
      }
    }
  }

  private static void upset(TestStore store, RandomGenerator random) {
    switch (random.nextInt(60)) {
      case 0 -> store.keyspace.flush(random.nextInt(2));
      case 1, 2 -> store.keyspace.swap(0, 1);
      case 3, 4, 5 -> Fixtures.tidy(store.pool);
      default -> {
        store.advance(random.nextInt(5));
        store.settle();
      }
    }
  }

  private static Map<String, String> contents(TestStore store) {
    Map<String, String> all = new HashMap<>();
    for (Database database : store.keyspace.databases()) {
      database.scan(
          0,
          Long.MAX_VALUE,
          entry ->
              all.put(
                  database.number() + entry.key().toLatin1(), describe(entry, entry.deadline())));
    }
    return all;
  }

  private static String nameOf(SavedKey key) {
    return key.database() + key.key().toLatin1();
  }

  private static String describe(Holder value, long deadline) {
    var text = new StringBuilder(value.type() + " " + deadline);
    if (value.type() == ValueType.STRING) {
      return text.append(value.string().toLatin1()).toString();
    }
    CollectionValue elements =
        switch (value.type()) {
          case LIST -> value.list();
          case SET -> value.set();
          case ZSET -> value.sortedSet();
          default -> value.hash();
        };
    for (boolean more = elements.first(); more; more = elements.next()) {
      text.append(' ').append(elements.element().toLatin1());
      if (elements instanceof HashValue hash) {
        text.append(hash.value().toLatin1()).append(hash.deadline());
      } else if (elements instanceof SortedSetValue set) {
        text.append(set.score());
      }
    }
    return text.toString();
  }
}
