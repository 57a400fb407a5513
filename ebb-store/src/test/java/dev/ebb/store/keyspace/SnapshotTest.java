package dev.ebb.store.keyspace;

import static dev.ebb.store.bytes.Bytes.ofLatin1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.Fixtures;
import dev.ebb.store.TestStore;
import dev.ebb.store.bytes.Bytes;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.type.CollectionValue;
import dev.ebb.store.type.EntryFields;
import dev.ebb.store.type.HashValue;
import dev.ebb.store.type.PendingList;
import dev.ebb.store.type.Producers;
import dev.ebb.store.type.SortedSetValue;
import dev.ebb.store.type.StreamConsumer;
import dev.ebb.store.type.StreamGroup;
import dev.ebb.store.type.StreamId;
import dev.ebb.store.type.StreamValue;
import dev.ebb.store.type.ValueSlot;
import dev.ebb.store.type.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

      try (Snapshot snapshot = store.keyspace.snapshot(new Meter(), sink)) {
        while (snapshot.walkSome() || snapshot.nextFrozen() != null) {
          for (int i = random.nextInt(40); i > 0; i--) {
            change(store, random, 2 * names);
          }
          upset(store, random);
          if (snapshot.nextFrozen() != null && random.nextInt(3) == 0) {
            sink.accept(snapshot.nextFrozen());
            snapshot.releaseFrozen();
          }
          snapshot.forgetSome(0);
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
      try (Snapshot snapshot = store.keyspace.snapshot(new Meter(), key -> {})) {
        store.entry("large").writeString(Fixtures.MB, ofLatin1("changed"));

        assertThat(snapshot.retainedBytes()).isLessThan(100 * Fixtures.KB);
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
    List<ValueType> types = List.of(ValueType.values());
    return types.get(number % types.size());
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
      case STREAM -> changeStream(entry.stream(), element, random, now);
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

  private static void changeStream(
      StreamValue stream, Bytes element, RandomGenerator random, long now) {
    if (stream.size() == 0 || random.nextBoolean()) {
      try (EntryFields.Builder fields = stream.newEntry(2)) {
        fields.add(element);
        fields.add(ofLatin1("v".repeat(random.nextInt(400))));
        stream.append(stream.nextId(now), fields);
      }
      return;
    }
    Bytes name = ofLatin1("n" + random.nextInt(3));
    StreamGroup group =
        Objects.requireNonNullElseGet(
            stream.group(name), () -> stream.addGroup(name, StreamId.ZERO, 0));
    stream.seek(random.nextLong(stream.size()));
    StreamId id = stream.id();
    switch (random.nextInt(12)) {
      case 0 -> stream.remove();
      case 1 -> stream.removeFirst(1);
      case 2 -> group.remove();
      case 3 -> group.setPosition(id, random.nextInt(9));
      case 4 -> stream.setMaxDeletedId(id);
      case 5 -> stream.producers().add(name, ofLatin1("i" + stream.producers().added()), id);
      case 6 -> group.pending().put(id, null, 0, 1);
      default -> {
        StreamConsumer owner =
            Objects.requireNonNullElseGet(
                group.consumer(element), () -> group.addConsumer(element, now));
        group.pending().put(id, owner, now, random.nextInt(9));
      }
    }
  }

  private static String describe(StreamValue stream) {
    List<Object> parts =
        new ArrayList<>(List.of(stream.lastId(), stream.maxDeletedId(), stream.entriesAdded()));
    for (boolean more = stream.seek(0); more; more = stream.next()) {
      EntryFields.Reader fields = stream.fields();
      parts.add(stream.id() + fields.next().toLatin1() + fields.next().toLatin1());
    }
    for (int i = 0; i < stream.groupCount(); i++) {
      StreamGroup group = stream.groupAt(i);
      parts.add(
          List.of(
              group.name().toLatin1(), group.lastId(), group.entriesRead(), group.consumerCount()));
      for (int place = 0; place < group.pending().size(); place++) {
        PendingList.Item item = group.pending().inDeliveryOrder(place);
        String owner = item.owner() == null ? "" : item.owner().name().toLatin1();
        parts.add(List.of(item.id(), owner, item.deliveredMillis(), item.deliveries()));
      }
    }
    Producers producers = stream.producers();
    for (int i = 0; i < producers.storedCount(); i++) {
      for (int rank = 0; rank < producers.storedIdCountAt(i); rank++) {
        producers.seekStored(i, rank);
        parts.add(producers.idempotentId().toLatin1() + producers.entryId());
      }
    }
    return parts.toString();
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

  private static String describe(ValueSlot value, long deadline) {
    var text = new StringBuilder(value.type() + " " + deadline);
    if (value.type() == ValueType.STRING) {
      return text.append(value.string().toLatin1()).toString();
    }
    if (value.type() == ValueType.STREAM) {
      return text + describe(value.stream());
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
