package dev.ebb.store.table;

import dev.ebb.store.memory.Longs;
import dev.ebb.store.memory.Memory;
import dev.ebb.store.memory.Meter;
import dev.ebb.store.memory.PagePool;
import dev.ebb.store.memory.SharedHeap;

/** What all tables of one store have in common. */
public final class TableSpace {
  final Memory memory;
  final SharedHeap heap;
  final RecordKeys keys;

  // Room to rebuild a segment in, which one table does at a time.
  final Longs ordered = new Longs();
  final Longs records = new Longs();

  public TableSpace(PagePool pool, Meter meter, RecordKeys keys) {
    this.memory = pool.memory();
    this.heap = new SharedHeap(pool, meter);
    this.keys = keys;
  }
}
