package dev.ebb.store.rows;

import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Memory;

/**
 * Holds one tree's {@link Node}s in chunks that follow their size. All changes come through here.
 */
final class Nodes {
  static final int MAX_ITEM_BYTES = Chunks.FULL_BYTES - Node.HEADER_BYTES;

  /** A chunk grows in steps, so that most changes leave it where it is. */
  private static final int STEP_BYTES = 128;

  private final Chunks chunks;
  private final Memory memory;
  private final TreeHead head;

  Nodes(RowSpace space, TreeHead head) {
    this.chunks = space.chunks;
    this.memory = space.memory;
    this.head = head;
  }

  private static int capacityFor(int itemBytes) {
    return Chunks.FULL_BYTES - (MAX_ITEM_BYTES - itemBytes) / STEP_BYTES * STEP_BYTES;
  }

  long address(int node) {
    return chunks.address(node);
  }

  long addressToChange(int node) {
    return chunks.addressToChange(node);
  }

  int count(int node) {
    return Node.count(memory, address(node));
  }

  int bytes(int node) {
    return Node.bytes(memory, address(node));
  }

  int create() {
    int node = chunks.allocate(capacityFor(0));
    Node.clear(memory, address(node));
    head.addFootprint(Chunks.footprint(capacityFor(0)));
    return node;
  }

  void free(int node) {
    head.addFootprint(-Chunks.footprint(capacityFor(bytes(node))));
    chunks.free(node);
  }

  /** Does {@link Node#splice}, and returns the node's address. */
  long splice(int node, int at, int removed, int added, int countChange) {
    long address = addressToChange(node);
    int bytes = Node.bytes(memory, address);
    int oldCapacity = capacityFor(bytes);
    int capacity = capacityFor(bytes - removed + added);
    address = capacity > oldCapacity ? resize(node, oldCapacity, capacity) : address;
    Node.splice(memory, address, at, removed, added, countChange);
    return capacity < oldCapacity ? resize(node, oldCapacity, capacity) : address;
  }

  private long resize(int node, int oldCapacity, int capacity) {
    chunks.resize(node, capacity);
    head.addFootprint(Chunks.footprint(capacity) - Chunks.footprint(oldCapacity));
    return address(node);
  }

  /** Moves the last {@code items} of a node, which start at {@code at}, to the end of another. */
  void moveTail(int from, int at, int items, int to) {
    int moved = bytes(from) - at;
    int end = bytes(to);
    long target = Node.items(splice(to, end, 0, moved, items)) + end;
    memory.copy(Node.items(address(from)) + at, target, moved);
    splice(from, at, moved, 0, -items);
  }
}
