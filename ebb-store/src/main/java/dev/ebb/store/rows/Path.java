package dev.ebb.store.rows;

import dev.ebb.store.memory.Chunks;
import dev.ebb.store.memory.Memory;

/**
 * The way from a tree's root down to one leaf, and the splits and merges along it. The root is at
 * level 0, and the leaf at level {@link #height}.
 */
final class Path {
  private static final int MAX_HEIGHT = 10;

  final int[] nodeAt = new int[MAX_HEIGHT + 1];
  final int[] slotAt = new int[MAX_HEIGHT];
  int height;

  private final TreeHead head;
  private final Nodes nodes;
  private final Branch branch;

  Path(Memory memory, Shape shape, TreeHead head, Nodes nodes) {
    this.head = head;
    this.nodes = nodes;
    this.branch = new Branch(memory, shape);
  }

  void startAtRoot() {
    height = head.height();
    nodeAt[0] = head.root();
  }

  int leaf() {
    return nodeAt[height];
  }

  /** A view that the next call overwrites. */
  Branch branch(int level) {
    return view(nodeAt[level]);
  }

  Branch view(int node) {
    return branch.at(nodes.address(node));
  }

  private Branch edit(int node) {
    return branch.at(nodes.addressToChange(node));
  }

  void descend(int level, Branch from, int slot) {
    slotAt[level] = slot;
    nodeAt[level + 1] = from.child(slot);
  }

  /** Moves to the next leaf with a step of 1, or the one before with -1, if there is one. */
  boolean stepAside(int step) {
    int level = height - 1;
    while (level >= 0 && slotAt[level] == (step > 0 ? branch(level).count() - 1 : 0)) {
      level--;
    }
    if (level >= 0) {
      turn(level, step);
    }
    return level >= 0;
  }

  private void turn(int atLevel, int step) {
    descend(atLevel, branch(atLevel), slotAt[atLevel] + step);
    for (int level = atLevel + 1; level < height; level++) {
      Branch below = branch(level);
      descend(level, below, step > 0 ? 0 : below.count() - 1);
    }
  }

  /** Takes a dead tree apart from the left. After the last leaf, the root is {@code NONE}. */
  void freeLeafAndMoveOn(Chunks chunks) {
    int level = height;
    do {
      chunks.free(nodeAt[level]);
      nodeAt[level--] = Chunks.NONE;
    } while (level >= 0 && slotAt[level] == branch(level).count() - 1);
    if (level >= 0) {
      turn(level, 1);
    }
  }

  long rowsBeforeLeaf() {
    long rows = 0;
    for (int level = 0; level < height; level++) {
      rows += branch(level).rowsBefore(slotAt[level]);
    }
    return rows;
  }

  void addRows(int change) {
    head.addRows(change);
    for (int level = 0; level < height; level++) {
      Branch above = edit(nodeAt[level]);
      above.setRows(slotAt[level], above.rows(slotAt[level]) + change);
    }
  }

  /**
   * Puts a node, which has been split off the one at a level, to the right of it. The path is void
   * afterwards.
   *
   * @param bound the address of the new node's bound
   */
  void addSibling(int level, int sibling, long siblingRows, long bound) {
    if (level == 0) {
      addRoot();
      addSibling(1, sibling, siblingRows, bound);
      return;
    }
    int parent = nodeAt[level - 1];
    int slot = slotAt[level - 1];
    branch.at(nodes.splice(parent, (slot + 1) * branch.childBytes, 0, branch.childBytes, 1));
    branch.setRows(slot, branch.rows(slot) - siblingRows);
    branch.setChild(slot + 1, sibling);
    branch.setRows(slot + 1, siblingRows);
    branch.setBound(slot + 1, bound);
    if (branch.count() > branch.maxChildren()) {
      int kept = branch.count() / 2;
      int moved = branch.count() - kept;
      int right = nodes.create();
      nodes.moveTail(parent, kept * branch.childBytes, moved, right);
      addSibling(level - 1, right, view(right).rowsBefore(moved), branch.boundAddress(0));
    }
  }

  private void addRoot() {
    int root = nodes.create();
    branch.at(nodes.splice(root, 0, 0, branch.childBytes, 1));
    branch.setChild(0, nodeAt[0]);
    branch.setRows(0, head.size());
    head.setRoot(root, height + 1);
    nodeAt[0] = root;
    slotAt[0] = 0;
  }

  /** Frees the node at a level, which has no rows left. The path is void afterwards. */
  void removeEmpty(int level) {
    nodes.free(nodeAt[level]);
    if (level == 0) {
      head.setRoot(Chunks.NONE, 0);
    } else {
      removeChild(level - 1, slotAt[level - 1]);
    }
  }

  /**
   * Merges the node at a level with a neighbour, if together they stay within these limits. The
   * path is void afterwards.
   */
  void merge(int level, int maxItems, int maxBytes) {
    int slot = slotAt[level - 1];
    int last = branch(level - 1).count() - 1;
    for (int left = Math.max(0, slot - 1); left <= Math.min(slot, last - 1); left++) {
      int first = branch.child(left);
      int second = branch.child(left + 1);
      if (nodes.count(first) + nodes.count(second) <= maxItems
          && nodes.bytes(first) + nodes.bytes(second) <= maxBytes) {
        join(level, left, first, second);
        return;
      }
    }
  }

  private void join(int level, int slot, int first, int second) {
    Branch parent = edit(nodeAt[level - 1]);
    parent.setRows(slot, parent.rows(slot) + parent.rows(slot + 1));
    if (level < height) {
      long bound = parent.boundAddress(slot + 1);
      edit(second).setBound(0, bound);
    }
    nodes.moveTail(second, 0, nodes.count(second), first);
    nodes.free(second);
    removeChild(level - 1, slot + 1);
  }

  private void removeChild(int level, int slot) {
    branch.at(nodes.splice(nodeAt[level], slot * branch.childBytes, branch.childBytes, 0, -1));
    if (branch.count() == 0) {
      removeEmpty(level);
    } else if (level == 0) {
      while (head.height() > 0 && view(head.root()).count() == 1) {
        int root = head.root();
        head.setRoot(branch.child(0), head.height() - 1);
        nodes.free(root);
      }
    } else if (branch.count() <= branch.maxChildren() / 4) {
      merge(level, branch.maxChildren() / 4 * 3, Nodes.MAX_ITEM_BYTES);
    }
  }
}
