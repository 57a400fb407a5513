package dev.ebb.store.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ebb.store.TestStore;
import dev.ebb.store.bytes.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

final class AuditTest {
  private final TestStore cache = new TestStore(1);

  @BeforeEach
  void fill() {
    cache.fill("k", 3_000, cache.now() + 1_000);
    cache.set("k".repeat(500), 100_000, Entry.NO_DEADLINE);
    for (int i = 0; i < 1_000; i++) {
      cache.entry(3, "z").sortedSet().put(Bytes.ofLatin1("member" + i), i);
    }
  }

  @AfterEach
  void free() {
    cache.pool.close();
  }

  @Test
  void aSoundStorePasses() {
    assertThat(cache.keyspace.audit()).isEqualTo(new Audit(null, 0));
  }

  @Test
  void aValueWithoutAKeyIsALeakAndNoDamage() {
    cache.keyspace.newTemporary().writeString(50_000, Bytes.ofLatin1("x"));

    assertThat(cache.keyspace.audit().damage()).isNull();
    assertThat(cache.keyspace.audit().leakedBytes()).isBetween(50_000L, 60_000L);
  }

  @Test
  void aRecordThatTheTableHasLostIsFound() {
    Entry entry = cache.entry("k7");
    entry.database().table.remove(entry.keyHash(), entry.record());

    assertThat(cache.keyspace.audit().damage()).contains("deadlines are miscounted");
  }

  @Test
  void aRecordInTheWrongSlotIsFound() {
    Entry entry = cache.entry("k7");
    entry.database().table.remove(entry.keyHash(), entry.record());
    entry.database().table.insert(~entry.keyHash(), entry.record());

    assertThat(cache.keyspace.audit().damage()).contains("cannot be found by its key");
  }

  @Test
  void aDeadlineThatLeftTheWheelIsFound() {
    cache.timers().takeSoonestRecord();

    assertThat(cache.keyspace.audit().damage()).contains("not in the wheel");
  }
}
