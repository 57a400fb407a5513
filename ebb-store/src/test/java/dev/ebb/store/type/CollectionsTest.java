package dev.ebb.store.type;

import static dev.ebb.store.bytes.Bytes.ofLatin1;
import static dev.ebb.store.type.HashValue.NO_DEADLINE;
import static dev.ebb.store.type.HashValue.SAME_DEADLINE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.Fixtures;
import dev.ebb.store.TestStore;
import dev.ebb.store.keyspace.Entry;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Each type beside a plain Java collection, across the packed limit and under compaction. */
class CollectionsTest {
  private record Scored(double score, String member) {}

  private static final Comparator<Scored> ORDER =
      Comparator.comparingDouble(Scored::score).thenComparing(Scored::member);

  @Property(tries = 24, seed = "1")
  void listIsAnArrayList(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var elements = Elements.draw(random);
    List<String> model = new ArrayList<>();
    try (var store = new TestStore(seed)) {
      for (int step = 0; step < elements.steps(); step++) {
        ListValue list = store.entry("k").list();
        int[] places = {0, model.size(), random.nextInt(model.size() + 1)};
        int index = places[random.nextInt(3)];
        String element = elements.next();
        if (elements.adds(step)) {
          list.insert(index, ofLatin1(element));
          model.add(index, element);
        } else if (index < model.size()) {
          assertThat(list.seek(index).toLatin1()).isEqualTo(model.get(index));
          changeList(list, model, index, element, random);
        }
        assertThat(list.size()).isEqualTo(model.size());
        if (isCheckpoint(store, step, elements)) {
          assertThat(elementsOf(store.entry("k").list())).isEqualTo(model);
          assertThat(backwards(store.entry("k").list())).isEqualTo(model);
        }
      }
    }
  }

  private static void changeList(
      ListValue list, List<String> model, int index, String element, RandomGenerator random) {
    switch (random.nextInt(8)) {
      case 0 -> {
        list.set(index, ofLatin1(element));
        model.set(index, element);
      }
      case 1 -> {
        list.insertCopy(0, index);
        model.add(0, model.get(index));
      }
      default -> {
        int count = Math.min(model.size() - index, random.nextInt(200) == 0 ? 300 : 1);
        list.removeRange(index, count);
        model.subList(index, index + count).clear();
      }
    }
  }

  private static List<String> backwards(ListValue list) {
    Deque<String> all = new ArrayDeque<>();
    if (list.size() > 0) {
      list.seek(list.size() - 1);
      do {
        all.addFirst(list.element().toLatin1());
      } while (list.previous());
    }
    return List.copyOf(all);
  }

  @Property(tries = 24, seed = "2")
  void setIsAHashSet(@ForAll long seed) {
    var elements = Elements.draw(new SplittableRandom(seed));
    Set<String> model = new HashSet<>();
    try (var store = new TestStore(seed)) {
      for (int step = 0; step < elements.steps(); step++) {
        SetValue set = store.entry("k").set();
        String member = elements.next();
        if (elements.adds(step)) {
          assertThat(set.add(ofLatin1(member))).isEqualTo(model.add(member));
        } else if (step % 2 == 0 || model.isEmpty()) {
          assertThat(set.remove(ofLatin1(member))).isEqualTo(model.remove(member));
        } else {
          set.draw();
          assertThat(model.remove(set.element().toLatin1())).isTrue();
          set.remove();
        }
        assertThat(set.size()).isEqualTo(model.size());
        if (isCheckpoint(store, step, elements)) {
          assertThat(new HashSet<>(elementsOf(store.entry("k").set())).equals(model)).isTrue();
        }
      }
    }
  }

  @Property(tries = 24, seed = "3")
  void sortedSetIsATreeSet(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var elements = Elements.draw(random);
    int scores = 1 << (4 * random.nextInt(5));
    Map<String, Double> byMember = new HashMap<>();
    List<Scored> model = new ArrayList<>();
    try (var store = new TestStore(seed)) {
      for (int step = 0; step < elements.steps(); step++) {
        SortedSetValue set = store.entry("k").sortedSet();
        String member = elements.next();
        double score = (random.nextInt(scores) - (scores >> 1)) / 4.0;
        Double old = byMember.remove(member);
        assertThat(set.find(ofLatin1(member))).isEqualTo(old != null);
        if (old != null) {
          int rank = Collections.binarySearch(model, new Scored(old, member), ORDER);
          assertThat(set.score()).isEqualTo(old);
          assertThat(set.rank()).isEqualTo(rank);
          model.remove(rank);
        }
        if (elements.adds(step)) {
          set.put(ofLatin1(member), score);
          byMember.put(member, score);
          model.add(countBelow(model, score, member), new Scored(score, member));
        } else {
          set.remove(ofLatin1(member));
          int rank = random.nextInt(model.size() + 1);
          var range = model.subList(rank, Math.min(model.size(), rank + (step % 99 == 0 ? 90 : 1)));
          if (!range.isEmpty()) {
            set.removeRange(rank, range.size());
            range.forEach(scored -> byMember.remove(scored.member()));
            range.clear();
          }
        }
        assertThat(set.countBelow(score, false)).isEqualTo(countBelow(model, score, ""));
        assertThat(set.countBelow(score, true)).isEqualTo(countBelow(model, score + 0.1, ""));
        if (isCheckpoint(store, step, elements)) {
          assertThat(elementsOf(store.entry("k").sortedSet()))
              .isEqualTo(model.stream().map(Scored::member).toList());
        }
      }
    }
  }

  private static int countBelow(List<Scored> model, double score, String member) {
    int found = Collections.binarySearch(model, new Scored(score, member), ORDER);
    return found < 0 ? ~found : found;
  }

  @Property(tries = 24, seed = "4")
  void hashIsAMapWhoseFieldsLapse(@ForAll long seed) {
    var random = new SplittableRandom(seed);
    var elements = Elements.draw(random);
    Map<String, String> values = new HashMap<>();
    Map<String, Long> deadlines = new HashMap<>();
    try (var store = new TestStore(seed)) {
      for (int step = 0; step < elements.steps(); step++) {
        HashValue hash = store.entry("k").hash();
        String field = elements.next();
        assertThat(hash.find(ofLatin1(field))).isEqualTo(values.containsKey(field));
        if (values.containsKey(field)) {
          assertThat(hash.value().toLatin1()).isEqualTo(values.get(field));
          assertThat(hash.deadline()).isEqualTo(deadlines.getOrDefault(field, NO_DEADLINE));
        }
        long[] choices = {NO_DEADLINE, SAME_DEADLINE, store.now() + random.nextInt(300)};
        long deadline = choices[random.nextInt(3)];
        if (elements.adds(step)) {
          String value = elements.next();
          assertThat(hash.put(ofLatin1(field), ofLatin1(value), deadline))
              .isEqualTo(values.put(field, value) == null);
          if (deadline != SAME_DEADLINE) {
            deadlines.put(field, deadline);
          }
        } else {
          assertThat(hash.remove(ofLatin1(field))).isEqualTo(values.remove(field) != null);
          deadlines.remove(field);
        }
        if (random.nextInt(elements.steps() / 50) == 0) {
          store.advance(random.nextInt(100));
          store.keyspace.keepLapsed(random.nextBoolean());
          deadlines.forEach(
              (name, at) -> values.compute(name, (n, v) -> at > 0 && at < store.now() ? null : v));
          deadlines.keySet().retainAll(values.keySet());
        }
        assertThat(store.entry("k").hash().size()).isEqualTo(values.size());
        if (isCheckpoint(store, step, elements)) {
          assertThat(new HashSet<>(elementsOf(store.entry("k").hash())).equals(values.keySet()))
              .isTrue();
        }
      }
    }
  }

  @Example
  void scanMeetsEveryMemberThatStaysWhileTheSetGrowsAndShrinks() {
    try (var store = new TestStore(1)) {
      SetValue set = store.entry("k").set();
      IntStream.range(0, 3_000).forEach(i -> set.add(ofLatin1("stays" + i)));
      Set<String> seen = new HashSet<>();
      long position = 0;
      int round = 0;
      do {
        position = set.scan(position, 20, () -> seen.add(set.element().toLatin1()));
        for (int i = 0; i < 200; i++) {
          set.add(ofLatin1(round % 100 < 50 ? "passes" + (round % 50 * 200 + i) : "stays0"));
          set.remove(ofLatin1(round % 100 < 50 ? "none" : "passes" + (round % 50 * 200 + i)));
        }
        round++;
      } while (position != 0);

      assertThat(seen).filteredOn(member -> member.startsWith("stays")).hasSize(3_000);
    }
  }

  @Example
  void packedSetKeepsIntegersAscending() {
    try (var store = new TestStore(1)) {
      SetValue set = store.entry("k").set();
      Stream.of("10", "-3", "9", "0", "-20").forEach(member -> set.add(ofLatin1(member)));

      assertThat(elementsOf(set)).containsExactly("-20", "-3", "0", "9", "10");
    }
  }

  @Example
  void largeValueVanishesAtOnceAndIsFreedInSlices() {
    try (var store = new TestStore(1)) {
      Entry entry = store.entry("k");
      IntStream.range(0, 100_000).forEach(i -> entry.set().add(ofLatin1("member" + i)));
      long held = store.store.usedBytes();

      entry.delete();

      assertThat(store.entry("k").exists()).isFalse();
      assertThat(store.store.usedBytes()).isGreaterThan(held * 9 / 10);
      store.settle();
      assertThat(store.keyspace.memoryUse().largeValues().bytes()).isZero();
    }
  }

  /** Now and then: passes the value through a copy and a rename, compacts, and checks the books. */
  private static boolean isCheckpoint(TestStore store, int step, Elements elements) {
    if (step % (elements.steps() / 12) != 0) {
      return false;
    }
    if (step % 3 == 0 && store.entry("k").exists()) {
      store.entry("k").copyTo(store.entry("copy"));
      store.entry("copy").moveTo(store.entry("k"));
    }
    store.settle();
    Fixtures.tidy(store.pool);
    Entry entry = store.entry("k");
    store.settle();
    if (entry.exists() && (entry.type() != ValueType.HASH || !store.keyspace.keepsLapsed())) {
      entry = store.entry("k");
      assertThat(entry.valueFootprint() - store.keyspace.memoryUse().largeValues().bytes())
          .isBetween(1L, (long) ValueSlot.MAX_INLINE_BYTES);
    }
    return true;
  }

  private static List<String> elementsOf(CollectionValue value) {
    List<String> all = new ArrayList<>();
    for (boolean more = value.first(); more; more = value.next()) {
      all.add(value.element().toLatin1());
    }
    return all;
  }
}
