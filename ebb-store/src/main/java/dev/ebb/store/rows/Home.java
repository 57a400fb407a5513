package dev.ebb.store.rows;

/** The place in a record where packed rows, or the head of a tree, lie. */
public interface Home {
  long address();

  /** Called before these rows, or the tree below them, are changed. */
  void beforeChange();

  /** Changes the size of a place at the record's end, keeping what still fits. */
  long resize(int bytes);
}
