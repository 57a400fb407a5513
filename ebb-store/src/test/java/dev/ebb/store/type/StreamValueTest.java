package dev.ebb.store.type;

import static dev.ebb.store.bytes.Bytes.ofLatin1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.Fixtures;
import dev.ebb.store.TestStore;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Each part of a stream beside plain Java collections, through copies and under compaction. */
class StreamValueTest {
  private static final int STEPS = 6_000;

  /** A released ID has no owner. */
  private record Held(StreamId id, String owner, long millis, long deliveries) {}

  /** The pending IDs are in the order in which they were put. */
  private record Group(TreeSet<String> consumers, Map<StreamId, Held> pending) {}

  @Property(tries = 12, seed = "1")
  void entriesAreATreeMap(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var elements = Elements.draw(random);
    NavigableMap<StreamId, List<String>> model = new TreeMap<>();
    try (var store = new TestStore(seed)) {
      long millis = Long.MAX_VALUE - STEPS / 4; // Crosses the sign bit.
      for (int step = 0; step < STEPS; step++) {
        StreamValue stream = store.entry("k").stream();
        var id = new StreamId(millis + step / 2, step % 2 == 0 ? 0 : -1);
        int count = 2 * (1 + random.nextInt(step % 100 == 0 ? 300 : 3));
        List<String> strings = Stream.generate(elements::next).limit(count).toList();
        try (var fields = stream.newEntry(count)) {
          strings.forEach(string -> fields.add(ofLatin1(string)));
          stream.append(id, fields);
        }
        model.put(id, strings);

        var probe = new StreamId(millis + random.nextInt(step / 2 + 1), -random.nextInt(3));
        assertThat(stream.countBelow(probe, true)).isEqualTo(model.headMap(probe, true).size());
        assertThat(stream.find(probe)).isEqualTo(model.containsKey(probe));
        if (model.remove(probe) != null) {
          stream.remove();
        }
        if (random.nextInt(1_000) == 0) {
          stream.removeFirst(stream.countBelow(probe, false));
          model.headMap(probe).clear();
        }
        assertThat(stream.lastId()).isEqualTo(id);
        assertThat(stream.entriesAdded()).isEqualTo(step + 1);
        if (isCheckpoint(store, step)) {
          assertThat(entriesOf(store.entry("k").stream()).equals(List.copyOf(model.entrySet())))
              .isTrue();
        }
      }
      store.entry("k").stream().removeFirst(model.size());
      assertThat(store.entry("k").exists()).isTrue();
    }
  }

  private static List<Map.Entry<StreamId, List<String>>> entriesOf(StreamValue stream) {
    List<Map.Entry<StreamId, List<String>>> all = new ArrayList<>();
    for (boolean more = stream.seek(0); more; more = stream.next()) {
      var fields = stream.fields();
      var strings = Stream.generate(() -> fields.next().toLatin1()).limit(fields.count());
      all.add(Map.entry(stream.id(), strings.toList()));
    }
    return all;
  }

  @Property(tries = 12, seed = "2")
  void groupsAreMapsOfConsumersAndPendingIds(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var groupNames = new Elements(random, 1 + random.nextInt(12), 3);
    var consumerNames = new Elements(random, 1 + random.nextInt(200), 7);
    NavigableMap<String, Group> model = new TreeMap<>();
    try (var store = new TestStore(seed)) {
      store.entry("k").stream().create();
      for (int step = 0; step < STEPS; step++) {
        StreamValue stream = store.entry("k").stream();
        String groupName = groupNames.next();
        String name = consumerNames.next();
        if (model.putIfAbsent(groupName, new Group(new TreeSet<>(), new LinkedHashMap<>()))
            == null) {
          stream.addGroup(ofLatin1(groupName), new StreamId(groupName.length(), 7), -1);
        }
        Group expected = model.get(groupName);
        StreamGroup group = stream.group(ofLatin1(groupName));
        if (expected.consumers.add(name)) {
          group.addConsumer(ofLatin1(name), name.length());
        }
        StreamConsumer consumer = group.consumer(ofLatin1(name));
        var id = new StreamId(-random.nextInt(50), -random.nextInt(50));
        boolean wasPending = expected.pending.remove(id) != null;
        assertThat(group.pending().get(id) != null).isEqualTo(wasPending);
        int choice = random.nextInt(1_000);
        if (choice < 800) {
          var held = new Held(id, choice < 100 ? null : name, random.nextInt(9), step);
          group.pending().put(id, held.owner == null ? null : consumer, held.millis, step);
          expected.pending.put(id, held);
        } else {
          assertThat(group.pending().remove(id)).isEqualTo(wasPending);
        }
        if (choice == 0) {
          group.remove();
          model.remove(groupName);
        } else if (choice % 100 == 1) {
          group.removeConsumer(consumer);
          expected.consumers.remove(name);
          expected.pending.values().removeIf(held -> name.equals(held.owner));
        }
        if (isCheckpoint(store, step)) {
          assertGroups(store.entry("k").stream(), model);
        }
      }
      model.keySet().forEach(name -> store.entry("k").stream().group(ofLatin1(name)).remove());
      assertHoldsNoChunks(store);
    }
  }

  private static void assertGroups(StreamValue stream, NavigableMap<String, Group> model) {
    assertThat(LongStream.range(0, stream.groupCount()))
        .map(index -> stream.groupAt(index).name().toLatin1())
        .containsExactlyElementsOf(model.keySet());
    model.forEach(
        (name, expected) -> {
          StreamGroup group = stream.group(ofLatin1(name));
          assertThat(group.lastId()).isEqualTo(new StreamId(name.length(), 7));
          assertThat(LongStream.range(0, group.consumerCount()))
              .map(index -> group.consumerAt(index).name().toLatin1())
              .containsExactlyElementsOf(expected.consumers);
          assertPending(group, expected);
        });
  }

  private static void assertPending(StreamGroup group, Group expected) {
    PendingList pending = group.pending();
    List<Held> all = new ArrayList<>(expected.pending.values());
    all.sort(Comparator.comparingLong(held -> held.owner == null ? -1 : held.millis));
    assertThat(LongStream.range(0, pending.size()).mapToObj(i -> held(pending.inDeliveryOrder(i))))
        .isEqualTo(all);
    assertThat(pending.releasedCount())
        .isEqualTo(all.stream().filter(held -> held.owner == null).count());
    all.sort(Comparator.comparing(Held::id));
    assertThat(walk(pending, null)).isEqualTo(all);
    for (String name : expected.consumers) {
      StreamConsumer consumer = group.consumer(ofLatin1(name));
      List<Held> owned = all.stream().filter(held -> name.equals(held.owner)).toList();
      assertThat(walk(pending, consumer)).isEqualTo(owned);
      assertThat(pending.sizeOf(consumer)).isEqualTo(owned.size());
      assertThat(consumer.seenMillis()).isEqualTo(name.length());
    }
  }

  private static List<Held> walk(PendingList pending, StreamConsumer owner) {
    return Stream.iterate(
            pending.atLeast(StreamId.ZERO, owner),
            item -> item != null,
            item -> pending.after(item.id(), owner))
        .map(StreamValueTest::held)
        .toList();
  }

  private static Held held(PendingList.Item item) {
    String owner = item.owner() == null ? null : item.owner().name().toLatin1();
    return new Held(item.id(), owner, item.deliveredMillis(), item.deliveries());
  }

  @Property(tries = 12, seed = "3")
  void producersAreBoundedMapsWhoseIdsLapse(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var names = new Elements(random, 1 + random.nextInt(40), 5);
    var ids = Elements.draw(random);
    int maxSize = 1 + random.nextInt(60);
    NavigableMap<String, Map<String, StreamId>> model = new TreeMap<>();
    try (var store = new TestStore(seed)) {
      store.entry("k").stream().create();
      store.entry("k").stream().producers().configure(1, maxSize);
      for (int step = 0; step < STEPS; step++) {
        store.advance(random.nextInt(300) == 0 ? 700 : random.nextInt(3));
        model.values().forEach(of -> of.values().removeIf(id -> id.millis() + 1000 <= store.now()));
        model.values().removeIf(Map::isEmpty);
        Producers producers = store.entry("k").stream().producers();
        String name = names.next();
        String id = ids.next();
        var known = model.computeIfAbsent(name, unused -> new LinkedHashMap<>());
        assertThat(producers.find(ofLatin1(name), ofLatin1(id))).isEqualTo(known.get(id));
        if (known.putIfAbsent(id, new StreamId(store.now(), step)) == null) {
          producers.add(ofLatin1(name), ofLatin1(id), known.get(id));
        }
        if (known.size() > maxSize) {
          known.remove(known.keySet().iterator().next());
        }
        if (step % 20 == 0) {
          producers.reclaimSome();
        }
        assertThat(producers.idCount())
            .isEqualTo(model.values().stream().mapToInt(Map::size).sum());
        if (isCheckpoint(store, step)) {
          assertProducers(store.entry("k").stream().producers(), model);
        }
      }
      store.advance(1000);
      for (int i = 0; i < STEPS; i++) {
        store.entry("k").stream().producers().reclaimSome();
      }
      assertHoldsNoChunks(store);
    }
  }

  private static void assertProducers(
      Producers producers, Map<String, Map<String, StreamId>> model) {
    assertThat(producers.producerCount()).isEqualTo(model.size());
    for (long index = 0; index < producers.storedCount(); index++) {
      var expected = model.getOrDefault(producers.nameAt(index).toLatin1(), Map.of());
      List<Map.Entry<String, StreamId>> seen = new ArrayList<>();
      producers.forEachIdAt(index, (id, entry) -> seen.add(Map.entry(id.toLatin1(), entry)));
      assertThat(seen).isEqualTo(List.copyOf(expected.entrySet()));
    }
  }

  private static void assertHoldsNoChunks(TestStore store) {
    store.settle();
    assertThat(store.keyspace.memoryUse().largeValues().bytes()).isZero();
  }

  /** Now and then: passes the value through a copy and a rename, compacts, and checks the books. */
  private static boolean isCheckpoint(TestStore store, int step) {
    if (step % (STEPS / 6) != STEPS / 6 - 1) {
      return false;
    }
    store.settle();
    assertThat(store.entry("k").valueFootprint() - store.keyspace.memoryUse().largeValues().bytes())
        .isEqualTo(Kind.STREAM.emptyBytes());
    if (step % 3 == 0) {
      store.entry("k").copyTo(store.entry("copy"));
      store.entry("copy").moveTo(store.entry("k"));
    }
    store.settle();
    Fixtures.tidy(store.pool);
    return true;
  }
}
