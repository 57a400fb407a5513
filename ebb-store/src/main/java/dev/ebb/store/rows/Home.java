package dev.ebb.store.rows;

/** The place in a record where packed rows, or the head of a tree, lie. */
public interface Home {
  long address();

  /** Hears of a change that is about to be made here or in the tree below. */
  void beforeChange();

  /** Changes the size of a place at the record's end, keeping what still fits. */
  long resize(int bytes);
}
